/* queue_test.c: the order of jobs, and that each runs once. */
#include "daemon/fixture.h"
#include "daemon/runtime/queue.h"
#include "support/lines.h"

#include <stdatomic.h>

typedef struct {
    job job;
    char name;
    line_writer *order;
} named_job;

static void note_name(job *self, void *unused)
{
    (void)unused;
    named_job *named = CONTAINER_OF(self, named_job, job);
    lines_print(named->order, "%c", named->name);
}

static job *job_named(char name, unsigned flow, line_writer *order)
{
    named_job *named = keep_new(sizeof *named);
    *named = (named_job){{.flow = flow, .run = note_name}, name, order};
    return &named->job;
}

Test(queue, gives_all_jobs_in_each_flows_order_and_ends_once_closed)
{
    job_queue queue;
    line_writer *order = lines_open();
    queue_init(&queue);
    job *taken;
    cr_assert(queue_take_all(&queue, 1, &taken));
    cr_expect_null(taken);
    for (const char *name = "xaybz"; *name; name++)
        queue_push(&queue, job_named(*name, *name < 'x' ? 0 : FLOWS - 1, order));
    queue_close(&queue);
    cr_assert(queue_take_all(&queue, WAIT_FOREVER, &taken));
    for (; taken; taken = taken->next)
        taken->run(taken, NULL);
    expect_text(lines_take(order), "abxyz");
    cr_expect_not(queue_take_all(&queue, WAIT_FOREVER, &taken));
    queue_destroy(&queue);
}

typedef struct {
    job job;
    uv_sem_t started;
    uv_sem_t may_end;
} blocking_job;

static void block(job *self, void *unused)
{
    (void)unused;
    blocking_job *blocker = CONTAINER_OF(self, blocking_job, job);
    uv_sem_post(&blocker->started);
    uv_sem_wait(&blocker->may_end);
}

Test(queue, a_flood_in_one_flow_does_not_hold_up_another)
{
    job_pool pool = {0};
    blocking_job blocker = {.job.run = block};
    line_writer *order = lines_open();
    cr_assert(uv_sem_init(&blocker.started, 0) == 0 && uv_sem_init(&blocker.may_end, 0) == 0);
    pool_start(&pool, 1);
    queue_push(&pool.queue, &blocker.job);
    uv_sem_wait(&blocker.started);
    for (const char *name = "abcdxy"; *name; name++)
        queue_push(&pool.queue, job_named(*name, *name < 'x' ? 1 : 2, order));
    uv_sem_post(&blocker.may_end);
    pool_stop(&pool);
    expect_text(lines_take(order), "axbycd");
}

enum { JOBS = 2000 };

typedef struct {
    job job;
    mailbox *back;
    _Atomic unsigned runs;
    size_t *delivered;
} counted_job;

static void deliver(job *self, void *unused)
{
    (void)unused;
    ++*CONTAINER_OF(self, counted_job, job)->delivered;
}

static void count_and_post(job *self, void *unused)
{
    (void)unused;
    counted_job *counted = CONTAINER_OF(self, counted_job, job);
    counted->runs++;
    self->run = deliver;
    mailbox_post(counted->back, self);
}

static void do_nothing(void *unused)
{
    (void)unused;
}

Test(queue, each_job_runs_once_on_a_pool_and_comes_back_to_the_loop, .timeout = 60)
{
    uv_loop_t loop;
    cr_assert_eq(uv_loop_init(&loop), 0);
    mailbox box = {.after_batch = do_nothing};
    mailbox_open(&box, &loop);
    job_pool pool = {0};
    pool_start(&pool, 4);
    size_t delivered = 0;
    counted_job *jobs = keep_new(JOBS * sizeof *jobs);
    for (unsigned i = 0; i < JOBS; i++) {
        jobs[i] = (counted_job){{.flow = i % FLOWS, .run = count_and_post}, &box, 0, &delivered};
        queue_push(&pool.queue, &jobs[i].job);
    }
    while (delivered < JOBS)
        uv_run(&loop, UV_RUN_ONCE);
    pool_stop(&pool);
    mailbox_close(&box);
    uv_run(&loop, UV_RUN_DEFAULT);
    cr_expect_eq(uv_loop_close(&loop), 0);
    expect_count(delivered, JOBS);
    for (size_t i = 0; i < JOBS; i++)
        expect_count(jobs[i].runs, 1);
}
