/* writer.h: the one thread that writes to the store.
 *
 * It commits whatever pushes are queued as one transaction, publishes the new seq, and only then
 * lets the replies go. Between commits it checkpoints, folds and maintains. */
#ifndef PROFHUBD_INGEST_WRITER_H
#define PROFHUBD_INGEST_WRITER_H

#include "daemon/config/settings.h"
#include "daemon/ingest/health.h"
#include "daemon/ingest/upkeep.h"
#include "daemon/runtime/queue.h"
#include "daemon/stats.h"
#include "daemon/store/append.h"

#include <stdatomic.h>

/* On a fragment that is stored, or refused inside a bundle. It points into its request. */
typedef struct {
    const char *profile;
    int64_t received;
    const failure *refusal; /* or NULL */
} verdict;

/* What the requests of one commit share. */
typedef struct {
    store *store;
    appender run;
    ingested totals;
    PH_ARRAY(verdict) verdicts; /* which count only if it commits */
    bool removes;               /* so a profile may be gone */
    const failure *shortage;    /* of a fragment that the disk had no room for */
} transaction;

/* Work in the writer's transaction for a thread of the daemon's own. Set `commit`, which may
 * refuse by setting `why`, and zero the rest. */
typedef struct errand {
    void (*commit)(struct errand *self, transaction *batch);
    job job;
    uv_sem_t done;
    failure why;
} errand;

typedef struct {
    job_queue queue; /* of errands, and of requests from request_commit() */
    _Atomic uint64_t seq;
    _Atomic uint64_t maintenance_rounds;

    store store;
    const config *_Atomic settings;
    _Atomic uint64_t step_started; /* in milliseconds; 0 while it waits for work */
    write_health health;
    bool lacks_files; /* when it last looked */
    upkeep upkeep;
    stats *stats;
    mailbox *replies;
    uv_thread_t thread;
    uv_mutex_t lock;
    store_state published;
    expiry published_hold;
} writer;

/* Open self->store first. */
void writer_start(writer *self, const config *settings, stats *counters, mailbox *replies);

/* As of the last commit. Any thread may ask. */
store_state writer_state(writer *self);

/* What retention is holding for the operator; no windows if nothing. Any thread may ask. */
expiry writer_held_removal(writer *self);

/* The last two return whether it was done and committed. */
void writer_start_errand(writer *self, errand *task);
bool writer_await_errand(errand *task, failure *why);
bool writer_run_errand(writer *self, errand *task, failure *why);

/* How long it has been at one commit, fold or step of maintenance. Any thread may ask. */
uint64_t writer_milliseconds_stalled(const writer *self);

/* False, with the reason, if it is stalled, the store's files are gone or its last commit failed.
 * Any thread may ask. */
bool writer_is_healthy(writer *self, failure *why);

/* Commits what is queued. */
void writer_stop(writer *self);

#endif
