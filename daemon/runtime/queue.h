/* queue.h: how work passes between threads. */
#ifndef PROFHUBD_RUNTIME_QUEUE_H
#define PROFHUBD_RUNTIME_QUEUE_H

#include "base/array.h"

#include <uv.h>

enum { FLOWS = 64 };

/* Lives inside what it is about, and is in at most one queue at a time. */
typedef struct job {
    struct job *next;
    unsigned flow; /* below FLOWS. A pool serves its flows in turn */
    /* `local` belongs to the thread that runs the job. */
    void (*run)(struct job *self, void *local);
} job;

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

typedef struct {
    uv_mutex_t lock;
    uv_cond_t filled;
    struct {
        job *first;
        job **last;
    } flows[FLOWS];
    uint64_t waiting; /* a bit for each flow that has jobs */
    unsigned turn;
    bool closed;
} job_queue;

void queue_init(job_queue *queue);
void queue_destroy(job_queue *queue);
void queue_push(job_queue *queue, job *item);

/* Lets the takers finish what is queued, and then sends them away. */
void queue_close(job_queue *queue);

static inline uint64_t milliseconds_now(void)
{
    return uv_hrtime() / 1000000;
}

enum { WAIT_FOREVER = -1 };

/* Takes all jobs, each flow's in order, waiting up to `milliseconds` for one. False once closed and
 * empty. */
bool queue_take_all(job_queue *queue, int64_t milliseconds, job **out);

/* Threads that run the jobs of one queue, a fixed number at a time. */
typedef struct {
    job_queue queue; /* its lock also guards the counts */
    PH_ARRAY(uv_thread_t) threads;
    uv_sem_t ready;
    size_t slots;
    size_t running;       /* jobs that have a slot */
    size_t without_slot;  /* jobs that have given theirs back */
    size_t extra_threads; /* that were started in place of those jobs' threads */
    uv_thread_t last_ended;
    bool has_ended_thread;
    void *(*make_local)(void *closure); /* these three may be NULL */
    void (*free_local)(void *local);
    bool (*may_add_thread)(void *closure);
    void *closure;
} job_pool;

/* Set the last four fields first. Returns once each thread has made its local. */
void pool_start(job_pool *pool, size_t threads);
void pool_stop(job_pool *pool);

/* For a job that has to wait for something slow. It keeps its thread and its local to its end, and
 * the pool runs another job meanwhile. Does nothing outside a pool, or the second time. */
void pool_give_back_slot(void);

/* Whether jobs are queued for the calling thread's pool. */
bool pool_has_backlog(void);

/* A thread needs memory for its stack. The second ends the daemon without that. */
bool try_to_start_thread(uv_thread_t *thread, uv_thread_cb run, void *argument);
void start_thread(uv_thread_t *thread, uv_thread_cb run, void *argument);

/* Runs jobs from any thread on the loop thread, each flow's in the order they were posted. */
typedef struct {
    job_queue queue;
    uv_async_t wakeup;
    void (*after_batch)(void *closure);
    void *closure;
} mailbox;

/* Set the last two fields before the loop runs. */
void mailbox_open(mailbox *box, uv_loop_t *loop);
void mailbox_post(mailbox *box, job *item);

/* Once no other thread is left to post. */
void mailbox_close(mailbox *box);

#endif
