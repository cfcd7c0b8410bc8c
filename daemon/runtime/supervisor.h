/* supervisor.h: what systemd is told. Without it, all of this does nothing. */
#ifndef PROFHUBD_RUNTIME_SUPERVISOR_H
#define PROFHUBD_RUNTIME_SUPERVISOR_H

#include <uv.h>

/* How long the watched thread has been at one step of its work. */
typedef uint64_t (*stall_gauge)(const void *watched);

typedef struct {
    uv_timer_t watchdog;
    stall_gauge milliseconds_stalled;
    const void *watched;
    uint64_t milliseconds; /* that the watchdog waits */
} supervisor;

/* Says that the daemon is ready, and keeps the watchdog quiet unless the watched thread stalls. */
void supervisor_start(supervisor *self, uv_loop_t *loop, stall_gauge milliseconds_stalled,
                      const void *watched);

void supervisor_announce_stop(void);

/* The supervisor must outlive the loop's next turn. */
void supervisor_stop(supervisor *self);

#endif
