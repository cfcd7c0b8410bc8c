#include "daemon/writer/writer.h"

#include "daemon/runtime/log.h"
#include "daemon/store/upkeep/fold.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

static void publish_damage(writer *self)
{
    database *db = &self->store.db;
    db_begin_reading(db);
    damage_report report = damage_list(db, &self->store.other_damage);
    if (!db_finish(db, &(failure){0}))
        return;
    uv_mutex_lock(&self->lock);
    self->published_damage = report;
    uv_mutex_unlock(&self->lock);
    self->damage_seen_at = self->store.damage_notes;
}

bool series_are_near_limit(uint64_t series, const config *settings, ph_error *warning)
{
    uint64_t limit = settings->limits.series;
    if (series < limit - limit / 5)
        return false;
    ph_error_set(warning,
                 "the store has %" PRIu64 " series, and at %" PRIu64
                 " it refuses new builds and workloads. Raise limits.series, set "
                 "history.retention, or remove old builds with 'profhub drop'",
                 series, limit);
    return true;
}

bool outbox_has_space(const store_state *state, const config *settings, failure *why)
{
    return settings->fleet.role != ROLE_FORWARD ||
           state->unsealed.bytes + state->unsent.bytes < settings->fleet.outbox_size ||
           fail(why, FAIL_BUSY,
                "the outbox has reached fleet.outbox_size, %" PRIu64
                " bytes; 'profhub stats' says what holds it up",
                settings->fleet.outbox_size);
}

static void log_if_near_series_limit(writer *self)
{
    ph_error warning;
    bool is_near = series_are_near_limit(self->store.committed.series, *self->settings, &warning);
    if (is_near && !self->is_near_series_limit)
        log_at(LEVEL_WARNING, "%s", warning.message);
    self->is_near_series_limit = is_near;
}

/* Takes at most a twentieth of the writer's time. A forwarder cannot tell what the aggregators
 * lack. */
static void publish_missing_binaries(writer *self, bool is_first)
{
    const store *source = &self->store;
    missing_binaries *list = &self->stats->missing;
    bool may_differ = source->address_fragments != self->missing_read.address_fragments ||
                      (source->committed.seq != self->missing_read.seq &&
                       missing_binaries_visit(list, NULL, NULL).binaries);
    uint64_t started = uv_hrtime();
    if (source->forwards ||
        !(is_first || (may_differ && milliseconds_now() >= self->missing_read.not_before)))
        return;
    missing_binaries_follow_store(list, &self->store.db);
    self->missing_read.seq = source->committed.seq;
    self->missing_read.address_fragments = source->address_fragments;
    self->missing_read.not_before = milliseconds_now() + (uv_hrtime() - started) / 1000000 * 20;
}

static void publish(writer *self)
{
    publish_missing_binaries(self, false);
    log_if_near_series_limit(self);
    assert(self->store.committed.seq >= self->seq);
    bool has_lost_windows =
        self->published.removed_fragments != self->store.committed.removed_fragments;
    if (self->damage_seen_at != self->store.damage_notes ||
        (has_lost_windows && self->published_damage.described))
        publish_damage(self);
    uv_mutex_lock(&self->lock);
    self->published = self->store.committed;
    self->published_hold = self->upkeep.held;
    uv_mutex_unlock(&self->lock);
    self->seq = self->store.committed.seq;
}

static void note_commit(writer *self, const transaction *batch, uint64_t started)
{
    stats_note_commit(self->stats, batch->totals, started);
    for (size_t i = 0; i < batch->results.count; i++) {
        const push_result *given = &batch->results.items[i];
        if (given->refusal)
            stats_note_refusal(self->stats, given->profile, given->refusal);
        else
            activity_note_push(&self->stats->profiles, given->profile, given->received);
    }
    if (batch->removes) {
        activity_follow_store(&self->stats->profiles, &self->store.db);
        /* It is upkeep that gives the space back. */
        if (self->health.failing || !self->store.reserve.is_made)
            upkeep_start_soon(&self->upkeep);
        upkeep_review_hold(&self->upkeep, &self->store, *self->settings);
        publish(self);
    }
    /* Repeats and refusals may commit without writing. */
    if (batch->totals.fragments)
        health_note_write(&self->health);
    else if (batch->disk_full)
        health_note_failure(&self->health, batch->disk_full, milliseconds_now());
}

static void commit_batch(writer *self, job *first)
{
    uint64_t started = uv_hrtime();
    transaction batch = {.store = &self->store};
    self->store.max_series = (*self->settings)->limits.series;
    self->store.max_binary_bytes = (*self->settings)->limits.binaries;
    self->store.expired_by = refused_as_expired_by(*self->settings, time(NULL));
    store_begin(&self->store);
    transaction_apply(&batch, first);

    failure why;
    bool committed = store_commit(&self->store, &why);
    publish(self);
    if (committed) {
        note_commit(self, &batch, started);
    } else {
        self->stats->failed_commits++;
        health_note_failure(&self->health, &why, milliseconds_now());
    }
    free(batch.results.items);
    while (first) {
        write_job *task = CONTAINER_OF(first, write_job, job);
        first = first->next;
        task->finish(task, !committed ? &why : task->undone.code ? &task->undone : NULL);
    }
}

/* Folding rewrites each chunk that it touches, so it waits for a pause in the pushes, within limits
 * of size and time. */
typedef struct {
    uint64_t last_push;
    uint64_t next_round;
    uint64_t owed_bytes; /* of the round that is under way */
    uint64_t not_before; /* after a failure, as on a full disk */
    uint64_t idle_at;    /* 1 more than the seq at which nothing was left to do */
} fold_schedule;

enum { ROUND_MILLISECONDS = 60000, RETRY_MILLISECONDS = 10000 };

/* Returns how long to wait for pushes before calling again. */
static int64_t fold_if_due(writer *self, fold_schedule *schedule)
{
    const config *settings = *self->settings;
    uint64_t unfolded = self->store.committed.unfolded_bytes;
    uint64_t now = milliseconds_now();
    bool may_trim = self->store.committed.journal_bytes > settings->journal.keep;
    if ((!unfolded && !may_trim) || schedule->idle_at == self->store.committed.seq + 1) {
        schedule->owed_bytes = schedule->next_round = 0;
        return WAIT_FOREVER;
    }
    if (now >= schedule->next_round) {
        schedule->owed_bytes = schedule->next_round ? unfolded : 0;
        schedule->next_round = now + ROUND_MILLISECONDS;
    }
    bool overdue = schedule->owed_bytes || unfolded > settings->journal.max_unfolded;
    uint64_t due = ph_count_max(overdue ? 0 : schedule->last_push + settings->journal.fold_after,
                                schedule->not_before);
    if (now < due)
        return (int64_t)(due - now);

    failure why;
    fold_outcome outcome =
        store_fold_step(&self->store, &self->folding, settings->journal.keep, &why);
    schedule->idle_at = outcome == FOLD_IDLE ? self->store.committed.seq + 1 : 0;
    if (outcome == FOLD_FAILED) {
        log_line("cannot fold the journal: %s", why.error.message);
        self->stats->failed_commits++;
        schedule->not_before = milliseconds_now() + RETRY_MILLISECONDS;
    }
    publish(self);
    uint64_t folded = unfolded - self->store.committed.unfolded_bytes;
    schedule->owed_bytes -= folded < schedule->owed_bytes ? folded : schedule->owed_bytes;
    return 0;
}

/* Returns how long to wait for pushes before calling again. */
static int64_t maintain_if_due(writer *self)
{
    int64_t wait_ms = upkeep_time_left(&self->upkeep);
    if (wait_ms)
        return wait_ms;
    bool over;
    bool done = upkeep_step(&self->upkeep, &self->store, &self->folding, *self->settings, &over);
    self->stats->failed_commits += !done;
    publish(self);
    if (over) {
        activity_follow_store(&self->stats->profiles, &self->store.db);
        self->maintenance_rounds += done;
    }
    return 0;
}

/* Logs each change. A database that has lost its log, or left it behind, gets what that holds. */
static bool has_its_files(writer *self)
{
    failure why;
    bool in_place = files_are_in_place(&self->store.files, &why);
    if (!in_place && !self->lacks_files)
        log_line("%s", why.error.message);
    else if (in_place && self->lacks_files)
        log_at(LEVEL_WARNING, "the store's files are back in place");
    self->lacks_files = !in_place;
    if (!in_place)
        store_empty_log(&self->store);
    return in_place;
}

/* Returns how long to wait for pushes before calling again. */
static int64_t work_between_commits(writer *self, fold_schedule *folding)
{
    enum { LOOK_AT_FILES_MILLISECONDS = 1000 };
    if (!has_its_files(self))
        return LOOK_AT_FILES_MILLISECONDS;
    int64_t until_fold = fold_if_due(self, folding);
    int64_t until_upkeep = maintain_if_due(self);
    int64_t wait_ms = MIN(until_upkeep, LOOK_AT_FILES_MILLISECONDS);
    wait_ms = until_fold != WAIT_FOREVER && until_fold < wait_ms ? until_fold : wait_ms;
    health_try_if_due(&self->health, &self->store, milliseconds_now());
    dictionary_trim(&self->store.dictionaries, milliseconds_now());
    if (self->store.dictionaries.wants_index) {
        self->store.dictionaries.wants_index = false;
        upkeep_start_soon(&self->upkeep);
        wait_ms = 0;
    }
    publish_missing_binaries(self, false);
    store_checkpoint(&self->store);
    return wait_ms;
}

/* A commit rewrites a dozen pages however little it holds. So where many pushes are still being
 * parsed, a batch waits a moment for half of them. The other half keeps the parsers busy. */
static void await_more_pushes(writer *self, job *batch)
{
    enum { LONGEST_MILLISECONDS = 10, FEWEST_PUSHES = 8 };
    uint64_t deadline = milliseconds_now() + LONGEST_MILLISECONDS;
    uint64_t count = 0;
    for (job **end = &batch; *end;) {
        for (; *end; end = &(*end)->next)
            count++;
        uint64_t under_way = self->stats->pushes_waiting;
        uint64_t left = ph_count_less(deadline, milliseconds_now());
        if (left && under_way >= FEWEST_PUSHES && count < under_way / 2)
            queue_take_all(&self->queue, (int64_t)left, end);
    }
}

static void write_until_closed(void *argument)
{
    writer *self = argument;
    fold_schedule schedule = {.last_push = milliseconds_now()};
    for (;;) {
        int64_t wait_ms = work_between_commits(self, &schedule);
        job *batch;
        self->step_started = 0;
        if (!queue_take_all(&self->queue, wait_ms, &batch))
            return;
        self->step_started = milliseconds_now();
        if (batch) {
            await_more_pushes(self, batch);
            commit_batch(self, batch);
            schedule.last_push = milliseconds_now();
        }
    }
}

/* No query need ever read some of those rows, so their damage would go unnoticed. */
static void check_catalog(store *target)
{
    db_begin_reading(&target->db);
    damage_check_catalog(&target->db, &target->other_damage);
    target->damage_notes++;
    failure why;
    if (!db_finish(&target->db, &why))
        log_line("cannot check the store's catalog: %s", why.error.message);
}

bool writer_start(writer *self, const live_config *live, stats *counted, failure *why)
{
    const config *settings = *live;
    *self = (writer){.settings = live, .stats = counted};
    if (!store_open(&self->store, settings->database, settings->memory_budget / 8, why)) {
        store_close(&self->store);
        return false;
    }
    must(uv_mutex_init(&self->lock) == 0);
    check_catalog(&self->store);
    self->store.forwards = settings->fleet.role == ROLE_FORWARD;
    self->upkeep = upkeep_start(settings);
    publish_missing_binaries(self, true);
    publish(self);
    activity_follow_store(&counted->profiles, &self->store.db);
    health_init(&self->health);
    health_note_start(&self->health, &self->store, milliseconds_now());
    queue_init(&self->queue);
    start_thread(&self->thread, write_until_closed, self);
    return true;
}

void writer_submit(writer *self, write_job *task)
{
    assert(task->apply && task->finish);
    queue_push(&self->queue, &task->job);
}

typedef struct {
    write_job job;
    writer *writer;
    failure why;
} damage_job;

static void note_damage(write_job *task, transaction *batch)
{
    store_note_damage(batch->store, &CONTAINER_OF(task, damage_job, job)->why);
}

static void free_damage_job(write_job *task, const failure *commit_failure)
{
    (void)commit_failure;
    damage_job *report = CONTAINER_OF(task, damage_job, job);
    report->writer->damage_reports--;
    free(report);
}

void writer_report_damage(writer *self, const failure *why)
{
    /* Damage that is left out here is met again. */
    enum { MOST_WAITING = 16 };
    if (self->damage_reports >= MOST_WAITING)
        return;
    self->damage_reports++;
    damage_job *report = must_have(malloc(sizeof *report));
    *report = (damage_job){{.apply = note_damage, .finish = free_damage_job}, self, *why};
    writer_submit(self, &report->job);
}

damage_report writer_damage(writer *self)
{
    uv_mutex_lock(&self->lock);
    damage_report report = self->published_damage;
    uv_mutex_unlock(&self->lock);
    return report;
}

store_state writer_state(writer *self)
{
    uv_mutex_lock(&self->lock);
    store_state state = self->published;
    uv_mutex_unlock(&self->lock);
    return state;
}

expiry writer_held_removal(writer *self)
{
    uv_mutex_lock(&self->lock);
    expiry held = self->published_hold;
    uv_mutex_unlock(&self->lock);
    return held;
}

uint64_t writer_milliseconds_stalled(const writer *self)
{
    uint64_t started = self->step_started;
    return started ? milliseconds_now() - started : 0;
}

bool writer_is_healthy(writer *self, failure *why)
{
    uint64_t stalled = writer_milliseconds_stalled(self);
    if (stalled > (*self->settings)->limits.idle_time)
        return fail(why, FAIL_BUSY, "the writer has been stalled for %" PRIu64 " s",
                    stalled / 1000);
    if (!files_are_in_place(&self->store.files, why)) {
        why->code = FAIL_BUSY;
        return false;
    }
    return health_check(&self->health, why);
}

void writer_stop(writer *self)
{
    queue_close(&self->queue);
    uv_thread_join(&self->thread);
    fold_job_clear(&self->folding);
    maintenance_round_clear(&self->upkeep.round);
    store_close(&self->store);
    queue_destroy(&self->queue);
    health_destroy(&self->health);
    uv_mutex_destroy(&self->lock);
}
