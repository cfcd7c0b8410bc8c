#include "daemon/runtime/queue.h"

#include "daemon/runtime/failure.h"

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

/* NULL once closed and empty. */
static job *take_one(job_queue *queue)
{
    uv_mutex_lock(&queue->lock);
    while (!queue->waiting && !queue->closed)
        uv_cond_wait(&queue->filled, &queue->lock);
    job *item = NULL;
    if (queue->waiting) {
        uint64_t later = queue->waiting >> queue->turn << queue->turn;
        unsigned flow = (unsigned)__builtin_ctzll(later ? later : queue->waiting);
        item = queue->flows[flow].first;
        queue->flows[flow].first = item->next;
        queue->waiting &= ~((uint64_t)!item->next << flow);
        queue->turn = (flow + 1) % FLOWS;
    }
    uv_mutex_unlock(&queue->lock);
    return item;
}

static void work(void *argument)
{
    job_pool *pool = argument;
    void *local = pool->make_local ? pool->make_local(pool->closure) : NULL;
    uv_sem_post(&pool->ready);
    for (job *item; (item = take_one(&pool->queue));)
        item->run(item, local);
    if (pool->free_local)
        pool->free_local(local);
}

void start_thread(uv_thread_t *thread, uv_thread_cb run, void *argument)
{
    /* Enough for the deepest profile, whatever the stack limit that we were started with. */
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, (size_t)16 << 20};
    must(uv_thread_create_ex(thread, &options, run, argument) == 0);
}

void pool_start(job_pool *pool, size_t threads)
{
    queue_init(&pool->queue);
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
