#include "daemon/runtime/queue.h"

#include "proto/failure.h"

#include <assert.h>
#include <stdlib.h>

void queue_init(job_queue *queue)
{
    *queue = (job_queue){0};
    must(uv_mutex_init(&queue->lock) == 0 && uv_cond_init(&queue->filled) == 0);
}

void queue_destroy(job_queue *queue)
{
    assert(!queue->waiting);
    uv_cond_destroy(&queue->filled);
    uv_mutex_destroy(&queue->lock);
}

static void append(job_queue *queue, job *item)
{
    assert(item->flow < FLOWS);
    item->next = NULL;
    uint64_t bit = (uint64_t)1 << item->flow;
    uv_mutex_lock(&queue->lock);
    *(queue->waiting & bit ? queue->flows[item->flow].last : &queue->flows[item->flow].first) =
        item;
    queue->flows[item->flow].last = &item->next;
    queue->waiting |= bit;
    uv_mutex_unlock(&queue->lock);
}

void queue_push(job_queue *queue, job *item)
{
    append(queue, item);
    uv_cond_signal(&queue->filled);
}

void queue_close(job_queue *queue)
{
    uv_mutex_lock(&queue->lock);
    queue->closed = true;
    uv_cond_broadcast(&queue->filled);
    uv_mutex_unlock(&queue->lock);
}

bool queue_take_all(job_queue *queue, int64_t milliseconds, job **out)
{
    uv_mutex_lock(&queue->lock);
    for (bool waited = milliseconds == 0; !queue->waiting && !queue->closed && !waited;) {
        if (milliseconds == WAIT_FOREVER)
            uv_cond_wait(&queue->filled, &queue->lock);
        else
            waited = uv_cond_timedwait(&queue->filled, &queue->lock,
                                       (uint64_t)milliseconds * 1000000) != 0;
    }
    *out = NULL;
    for (job **end = out; queue->waiting; queue->waiting &= queue->waiting - 1) {
        int flow = __builtin_ctzll(queue->waiting);
        *end = queue->flows[flow].first;
        end = queue->flows[flow].last;
    }
    bool open = *out || !queue->closed;
    uv_mutex_unlock(&queue->lock);
    return open;
}

static _Thread_local job_pool *own_pool;
static _Thread_local bool has_slot;

/* With the lock. NULL once the thread should end. */
static job *take_one(job_pool *pool, bool is_extra)
{
    job_queue *queue = &pool->queue;
    for (;; uv_cond_wait(&queue->filled, &queue->lock)) {
        if ((is_extra && pool->extra_threads > pool->without_slot) ||
            (queue->closed && !queue->waiting))
            return NULL;
        if (queue->waiting && pool->running < pool->slots)
            break;
    }
    uint64_t later = queue->waiting >> queue->turn << queue->turn;
    unsigned flow = (unsigned)__builtin_ctzll(later ? later : queue->waiting);
    job *item = queue->flows[flow].first;
    queue->flows[flow].first = item->next;
    queue->waiting &= ~((uint64_t)!item->next << flow);
    queue->turn = (flow + 1) % FLOWS;
    return item;
}

/* Returns with the lock held. */
static void run_jobs(job_pool *pool, void *local, bool is_extra)
{
    own_pool = pool;
    uv_mutex_lock(&pool->queue.lock);
    for (job *item; (item = take_one(pool, is_extra));) {
        pool->running++;
        has_slot = true;
        uv_mutex_unlock(&pool->queue.lock);
        item->run(item, local);
        uv_mutex_lock(&pool->queue.lock);
        pool->running -= has_slot;
        pool->without_slot -= !has_slot;
        if (!has_slot)
            uv_cond_broadcast(&pool->queue.filled);
    }
    uv_cond_broadcast(&pool->queue.filled);
}

static void work(void *argument)
{
    job_pool *pool = argument;
    void *local = pool->make_local ? pool->make_local(pool->closure) : NULL;
    uv_sem_post(&pool->ready);
    run_jobs(pool, local, false);
    uv_mutex_unlock(&pool->queue.lock);
    if (pool->free_local)
        pool->free_local(local);
}

/* Each such thread joins the one that ended before it, and pool_stop() joins the last. */
static void work_as_extra(void *argument)
{
    job_pool *pool = argument;
    void *local = pool->make_local ? pool->make_local(pool->closure) : NULL;
    run_jobs(pool, local, true);
    uv_thread_t previous = pool->last_ended;
    bool has_previous = pool->has_ended_thread;
    pool->last_ended = uv_thread_self();
    pool->has_ended_thread = true;
    pool->extra_threads--;
    uv_mutex_unlock(&pool->queue.lock);
    if (pool->free_local)
        pool->free_local(local);
    if (has_previous)
        uv_thread_join(&previous);
}

bool try_to_start_thread(uv_thread_t *thread, uv_thread_cb run, void *argument)
{
    /* Enough for the deepest profile, whatever the stack limit that we were started with. */
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, (size_t)16 << 20};
    return uv_thread_create_ex(thread, &options, run, argument) == 0;
}

void start_thread(uv_thread_t *thread, uv_thread_cb run, void *argument)
{
    must(try_to_start_thread(thread, run, argument));
}

void pool_give_back_slot(void)
{
    job_pool *pool = own_pool;
    if (!pool || !has_slot || (pool->may_add_thread && !pool->may_add_thread(pool->closure)))
        return;
    uv_mutex_lock(&pool->queue.lock);
    uv_thread_t thread;
    if (pool->extra_threads == pool->without_slot &&
        try_to_start_thread(&thread, work_as_extra, pool))
        pool->extra_threads++;
    if (pool->extra_threads > pool->without_slot) {
        has_slot = false;
        pool->running--;
        pool->without_slot++;
        uv_cond_broadcast(&pool->queue.filled);
    }
    uv_mutex_unlock(&pool->queue.lock);
}

bool pool_has_backlog(void)
{
    if (!own_pool)
        return false;
    uv_mutex_lock(&own_pool->queue.lock);
    bool has_backlog = own_pool->queue.waiting;
    uv_mutex_unlock(&own_pool->queue.lock);
    return has_backlog;
}

void pool_start(job_pool *pool, size_t threads)
{
    queue_init(&pool->queue);
    pool->slots = threads;
    must(PH_RESERVE(&pool->threads, threads));
    must(uv_sem_init(&pool->ready, 0) == 0);
    while (pool->threads.count < threads) {
        start_thread(&pool->threads.items[pool->threads.count++], work, pool);
        uv_sem_wait(&pool->ready);
    }
}

void pool_stop(job_pool *pool)
{
    queue_close(&pool->queue);
    for (size_t i = 0; i < pool->threads.count; i++)
        uv_thread_join(&pool->threads.items[i]);
    uv_mutex_lock(&pool->queue.lock);
    while (pool->extra_threads)
        uv_cond_wait(&pool->queue.filled, &pool->queue.lock);
    uv_mutex_unlock(&pool->queue.lock);
    if (pool->has_ended_thread)
        uv_thread_join(&pool->last_ended);
    free(pool->threads.items);
    uv_sem_destroy(&pool->ready);
    queue_destroy(&pool->queue);
}

static void deliver(uv_async_t *wakeup)
{
    mailbox *box = wakeup->data;
    job *item;
    queue_take_all(&box->queue, 0, &item);
    for (job *next; item; item = next) {
        next = item->next;
        item->run(item, NULL);
    }
    box->after_batch(box->closure);
}

void mailbox_open(mailbox *box, uv_loop_t *loop)
{
    queue_init(&box->queue);
    must(uv_async_init(loop, &box->wakeup, deliver) == 0);
    box->wakeup.data = box;
}

void mailbox_post(mailbox *box, job *item)
{
    append(&box->queue, item);
    uv_async_send(&box->wakeup);
}

void mailbox_close(mailbox *box)
{
    uv_close((uv_handle_t *)&box->wakeup, NULL);
    queue_destroy(&box->queue);
}
