/* writer_test.c: jobs that share a transaction and a savepoint. */
#include "daemon/fixture.h"
#include "daemon/runtime/log.h"
#include "daemon/store/sql.h"
#include "daemon/writer/writer.h"

#include <stdlib.h>

typedef struct {
    write_job job;
    const parsed_fragment *fragment;
    uint64_t seq;
    failure_code outcome;
    bool fails; /* after it has written */
} append_job;

static void append(write_job *task, transaction *batch)
{
    append_job *self = CONTAINER_OF(task, append_job, job);
    append_outcome outcome = {0};
    store_append(batch->store, &batch->run, self->fragment, &outcome, &(failure){0});
    self->seq = outcome.seq;
    batch->totals.fragments++;
    if (self->fails)
        fail(&batch->store->db.why, FAIL_TOO_LARGE, "too large");
}

static void note_outcome(write_job *task, const failure *why)
{
    CONTAINER_OF(task, append_job, job)->outcome = why ? why->code : FAIL_NONE;
}

/* Whatever is submitted from the writer's own thread is in one batch, which is the next. */
typedef struct {
    write_job job;
    writer *writer;
    append_job *followers;
    size_t count;
    uv_sem_t submitted;
} submit_job;

static void do_nothing(write_job *task, transaction *batch)
{
    (void)task;
    (void)batch;
}

static void submit_followers(write_job *task, const failure *why)
{
    (void)why;
    submit_job *self = CONTAINER_OF(task, submit_job, job);
    for (size_t i = 0; i < self->count; i++)
        writer_submit(self->writer, &self->followers[i].job);
    uv_sem_post(&self->submitted);
}

Test(writer, a_job_that_is_undone_takes_no_other_with_it)
{
    log_set_level(LEVEL_ERROR);
    config settings;
    config_set_defaults(&settings);
    free(settings.database);
    settings.database = strdup(temp_path("store.db"));
    live_config live = &settings;
    stats counted;
    stats_init(&counted);
    writer *running = keep_new(sizeof *running);
    cr_assert(writer_start(running, &live, &counted, &(failure){0}));

    /* The first group starts the transaction, and the second has a savepoint. */
    append_job jobs[7];
    for (size_t i = 0; i < PH_LENGTH(jobs); i++)
        jobs[i] =
            (append_job){{append, note_outcome, .may_repeat = i != 3},
                         fragment_of(format("f%zu:%d:1\n 1: 1\n", i, 1 << i), (fragment_labels){0}),
                         .fails = i == 1 || i == 5};
    submit_job opener = {
        {do_nothing, .finish = submit_followers}, running, jobs, .count = PH_LENGTH(jobs)};
    cr_assert_eq(uv_sem_init(&opener.submitted, 0), 0);
    writer_submit(running, &opener.job);
    uv_sem_wait(&opener.submitted);
    writer_stop(running);

    uint64_t seq = 0;
    for (size_t i = 0; i < PH_LENGTH(jobs); i++) {
        cr_expect_eq(jobs[i].outcome, jobs[i].fails ? FAIL_TOO_LARGE : FAIL_NONE, "job %zu", i);
        cr_expect(jobs[i].fails || jobs[i].seq == ++seq, "job %zu", i);
    }
    store *reopened = store_new(1 << 20);
    database *db = reader_of(reopened);
    db_begin_reading(db);
    expect_count(db_number(db, "SELECT sum(samples) FROM fragments"), 127 - 2 - 32);
    expect_count(db_number(db, "SELECT sum(samples) FROM windows"), 127 - 2 - 32);
    expect_count(db_number(db, "SELECT sum(names) FROM dictionaries"), 5);
    cr_expect(db_finish(db, &(failure){0}));
    uv_sem_destroy(&opener.submitted);
    stats_destroy(&counted);
    config_free(&settings);
}
