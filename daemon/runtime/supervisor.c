#include "daemon/runtime/supervisor.h"

#include <stdbool.h>
#include <systemd/sd-daemon.h>

static void feed_watchdog(uv_timer_t *timer)
{
    const supervisor *self = timer->data;
    if (self->milliseconds_stalled(self->watched) < self->milliseconds / 2)
        sd_notify(0, "WATCHDOG=1");
}

void supervisor_start(supervisor *self, uv_loop_t *loop, stall_gauge milliseconds_stalled,
                      const void *watched)
{
    uint64_t microseconds = 0;
    bool enabled = sd_watchdog_enabled(0, &microseconds) > 0;
    *self = (supervisor){.milliseconds_stalled = milliseconds_stalled,
                         .watched = watched,
                         .milliseconds = microseconds / 1000};
    uv_timer_init(loop, &self->watchdog);
    self->watchdog.data = self;
    if (enabled)
        uv_timer_start(&self->watchdog, feed_watchdog, 0, self->milliseconds / 4 + 1);
    sd_notify(0, "READY=1");
}

void supervisor_announce_stop(void)
{
    sd_notify(0, "STOPPING=1");
}

void supervisor_stop(supervisor *self)
{
    uv_close((uv_handle_t *)&self->watchdog, NULL);
}
