/* writer.h: the one thread that writes to the store.
 *
 * It commits whatever jobs are queued as one transaction, publishes the new seq, and only then
 * tells the jobs. Between commits it checkpoints, folds and maintains. */
#ifndef PROFHUBD_WRITER_WRITER_H
#define PROFHUBD_WRITER_WRITER_H

#include "daemon/config/settings.h"
#include "daemon/metrics/stats.h"
#include "daemon/runtime/queue.h"
#include "daemon/store/append.h"
#include "daemon/store/damage.h"
#include "daemon/writer/health.h"
#include "daemon/writer/upkeep.h"

#include <stdatomic.h>

/* Of a fragment that is stored, or refused inside a bundle. It points into its job. */
typedef struct {
    const char *profile;
    int64_t received;
    const failure *refusal; /* or NULL */
} push_result;

/* What the jobs of one commit share. */
typedef struct transaction {
    store *store;
    appender run;
    ingested totals;
    PH_ARRAY(push_result) results; /* which count only if it commits */
    bool removes;                  /* so a profile may be gone */
    const failure *disk_full;      /* the refusal of a fragment for that reason, or NULL */
} transaction;

/* A change to the store. Both functions run on the writer thread. */
typedef struct write_job {
    /* Inside the transaction. A job that refuses must have written nothing. */
    void (*apply)(struct write_job *self, transaction *batch);
    /* After the commit; or with the reason that there was none, or that this job alone was undone.
     * The writer is then done with the job. A failure also voids a refusal, which may rest on what
     * was rolled back. */
    void (*finish)(struct write_job *self, const failure *commit_failure);
    job job;
    /* `apply` may run again once it is undone, and changes windows only through the appender. Such
     * jobs share a savepoint, which costs a copy of each page that is changed. */
    bool may_repeat;
    failure undone; /* the writer's */
} write_job;

/* Applies a list of write jobs inside the open transaction, and sets `undone` in each. */
void transaction_apply(transaction *batch, job *first);

typedef struct writer {
    job_queue queue;
    _Atomic uint64_t seq;
    _Atomic uint64_t maintenance_rounds;

    store store;
    const live_config *settings;
    _Atomic uint64_t step_started; /* in milliseconds; 0 while it waits for work */
    write_health health;
    bool lacks_files; /* when it last looked */
    bool is_near_series_limit;
    struct {
        uint64_t seq; /* these two as they were at that time */
        uint64_t address_fragments;
        uint64_t not_before;
    } missing_read; /* when the list of missing binaries was last read */
    upkeep upkeep;
    fold_job folding;
    stats *stats;
    uv_thread_t thread;
    uv_mutex_t lock;
    store_state published;
    expiry published_hold;
    damage_report published_damage;
    uint64_t damage_seen_at;         /* the store's count of damage notes when that was made */
    _Atomic unsigned damage_reports; /* that wait in the queue */
} writer;

/* Opens the store and starts the thread. After a failure there is nothing to stop. */
bool writer_start(writer *self, const live_config *settings, stats *counted, failure *why);

/* Any thread may call this, until writer_stop(). */
void writer_submit(writer *self, write_job *task);

/* As of the last commit. Any thread may ask. */
store_state writer_state(writer *self);

/* Whether four fifths of limits.series are in use. If so, sets the warning. */
bool series_are_near_limit(uint64_t series, const config *settings, ph_error *warning);

/* Refuses more for the fleet on a forwarder that has reached fleet.outbox_size. */
bool outbox_has_space(const store_state *state, const config *settings, failure *why);

/* What retention is holding for the operator; no windows if nothing. Any thread may ask. */
expiry writer_held_removal(writer *self);

/* Any thread may call these two. The first is for what a reader has found: see damage_note(). */
void writer_report_damage(writer *self, const failure *why);
damage_report writer_damage(writer *self);

/* How long it has been at one commit, fold or step of maintenance. Any thread may ask. */
uint64_t writer_milliseconds_stalled(const writer *self);

/* False, with the reason, if it is stalled, the store's files are gone or its last commit failed.
 * Any thread may ask. */
bool writer_is_healthy(writer *self, failure *why);

/* Commits what is queued, and closes the store. */
void writer_stop(writer *self);

#endif
