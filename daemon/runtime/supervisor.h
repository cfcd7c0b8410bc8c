/* supervisor.h: what systemd is told. Without it, all of this does nothing. */
#ifndef PROFHUBD_RUNTIME_SUPERVISOR_H
#define PROFHUBD_RUNTIME_SUPERVISOR_H

#include "daemon/ingest/writer.h"

typedef struct {
    uv_timer_t watchdog;
    const writer *watched;
    uint64_t milliseconds; /* that the watchdog waits */
} supervisor;

/* Says that the daemon is ready, and keeps the watchdog quiet for as long as the writer gets on. */
void supervisor_start(supervisor *self, uv_loop_t *loop, const writer *watched);

void supervisor_announce_stop(void);

/* The supervisor must outlive the loop's next turn. */
void supervisor_stop(supervisor *self);

#endif
