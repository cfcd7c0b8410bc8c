/* fleet.h: the one thread that talks to the broker, as a forwarder or as an aggregator.
 *
 * Every call to the broker may block, so no other thread makes one. This thread reads the store
 * through its own connection, and writes through the writer. */
#ifndef PROFHUBD_FLEET_FLEET_H
#define PROFHUBD_FLEET_FLEET_H

#include "daemon/ingest/writer.h"

typedef struct {
    _Atomic uint64_t connected;
    _Atomic uint64_t deltas;     /* sent, or merged */
    _Atomic uint64_t wire_bytes; /* sent, or received */
    _Atomic uint64_t duplicates;
    _Atomic uint64_t skipped;
    _Atomic uint64_t set_aside;
    _Atomic uint64_t missing;
    _Atomic uint64_t pieces;
    _Atomic uint64_t backlog;     /* messages on the broker that wait for this aggregator */
    _Atomic int64_t behind_since; /* the time of the oldest that waits, or 0 */
} fleet_figures;

typedef struct {
    const config *settings; /* those of the start */
    writer *writer;
    database reader;
    fleet_figures figures;
    _Atomic uint64_t stop_time; /* in milliseconds; 0 until it is told to stop */

    uv_thread_t thread;
    uv_mutex_t lock;
    uv_cond_t told_to_stop;
    failure problem;
    log_limit logged;
} fleet;

/* Does nothing unless the settings give it a role. */
void fleet_start(fleet *self, const config *settings, writer *store_writer);

/* Before the writer stops. A forwarder first tries to send what it has. */
void fleet_stop(fleet *self);

/* What is in its way now, if anything. Any thread may ask. */
failure fleet_problem(fleet *self);

/* The rest is for its own thread. */

/* Logs a problem that is new. A zeroed failure says that there is none any more. */
void fleet_report(fleet *self, const failure *problem);

/* `host` may be NULL. */
void fleet_note_set_aside(fleet *self, const char *profile, const char *host, const failure *why);

/* Returns early when told to stop. */
void fleet_pause(fleet *self, uint64_t milliseconds);

/* Longer with each failure in a row, and with jitter, so that a fleet does not return at once. */
void fleet_back_off(fleet *self, unsigned *failures);

void forward_until_stopped(void *argument);
void aggregate_until_stopped(void *argument);

#endif
