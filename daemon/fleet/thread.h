/* thread.h: what the threads that send and receive have in common. */
#ifndef PROFHUBD_FLEET_THREAD_H
#define PROFHUBD_FLEET_THREAD_H

#include "daemon/runtime/log.h"
#include "daemon/writer/awaited_write.h"

typedef struct fleet {
    const config *settings; /* those of the start */
    writer *writer;
    database reader;
    fleet_stats *stats;
    fleet_task task;
    struct fleet *command_sender; /* an aggregator's second thread, or NULL */
    fleet_stats unshown;          /* that thread's `stats` */
    _Atomic uint64_t stop_time;   /* in milliseconds; 0 until it is told to stop */

    uv_thread_t thread;
    uv_mutex_t lock;
    uv_cond_t told_to_stop;
    log_limit logged;
} fleet;

/* Logs a problem that is new. A zeroed failure says that there is none any more. */
void fleet_report(fleet *self, const failure *problem);

/* The same for what does not hold up the thread's own task. */
void fleet_warn(fleet *self, fleet_task task, const failure *problem);

/* `host` may be NULL. */
void fleet_note_set_aside(fleet *self, const char *profile, const char *host, const failure *why);

/* Returns early when told to stop. */
void fleet_pause(fleet *self, uint64_t milliseconds);

/* Longer with each failure in a row, and with jitter, so that a fleet does not return at once. */
void fleet_back_off(fleet *self, unsigned *failures);

#endif
