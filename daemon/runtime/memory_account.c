#include "daemon/runtime/memory_account.h"

#include "base/count.h"
#include "common/must.h"

#include <assert.h>
#include <malloc.h>

enum {
    LEAST_CAPACITY = 48 << 20,
    SMALL_POOL_BYTES = 32 << 20,
    /* Trimming costs page faults later, so the first needs a shortage too. */
    TRIM_IF_SHORT = 16 << 20,
    TRIM_IF_LARGE = 256 << 20
};

void account_init(memory_account *self, uint64_t capacity,
                  uint64_t (*shrink_cache)(void *cache, uint64_t bytes), void *cache)
{
    *self = (memory_account){.large.capacity = ph_count_max(capacity, LEAST_CAPACITY),
                             .small.capacity = SMALL_POOL_BYTES,
                             .shrink_cache = shrink_cache,
                             .cache = cache};
    TAILQ_INIT(&self->large.queue);
    TAILQ_INIT(&self->large.settled);
    TAILQ_INIT(&self->small.queue);
    TAILQ_INIT(&self->small.settled);
    must(uv_mutex_init(&self->lock) == 0);
}

void account_destroy(memory_account *self)
{
    assert(!self->waiting);
    uv_mutex_destroy(&self->lock);
}

account_usage account_read(memory_account *self)
{
    uv_mutex_lock(&self->lock);
    const reservation *oldest = TAILQ_FIRST(&self->large.queue);
    account_usage usage = {self->large.reserved + self->small.reserved, self->waiting,
                           oldest && oldest->awaited};
    uv_mutex_unlock(&self->lock);
    return usage;
}

/* `coming` bytes are about to be allocated, perhaps in pages of their own. */
static void trim_before(memory_account *self, uint64_t coming)
{
    uv_mutex_lock(&self->lock);
    size_t resident = 0;
    if (self->untrimmed >= TRIM_IF_SHORT)
        uv_resident_set_memory(&resident);
    /* Pages that are given back must be faulted in again, so a small process keeps them. */
    bool trims = resident && (resident + coming > self->large.capacity ||
                              (self->untrimmed >= TRIM_IF_LARGE && resident >= TRIM_IF_LARGE));
    if (trims)
        self->untrimmed = 0;
    uv_mutex_unlock(&self->lock);
    if (trims)
        malloc_trim(0);
}

void account_trim(memory_account *self)
{
    trim_before(self, 0);
}

/* The functions from here to reservation_request() need the lock. */

static void set_bytes(reservation *self, uint64_t bytes)
{
    if (self->pool == &self->account->large)
        self->account->untrimmed += ph_count_less(self->bytes, bytes);
    self->pool->reserved += bytes - self->bytes;
    self->bytes = bytes;
}

static void set_awaited(reservation *self, uint64_t bytes)
{
    self->account->waiting += (uint64_t)(bytes != 0) - (self->awaited != 0);
    self->awaited = bytes;
}

static uint64_t largest_settled(const memory_pool *pool)
{
    uint64_t largest = 0;
    for (reservation *each = TAILQ_FIRST(&pool->settled); each; each = TAILQ_NEXT(each, link))
        largest = ph_count_max(largest, each->bytes);
    return largest;
}

static bool fits(const reservation *self, uint64_t bytes)
{
    const memory_pool *pool = self->pool;
    uint64_t others = pool->reserved - self->bytes;
    const reservation *older = TAILQ_FIRST(&pool->queue);
    if (older == self)
        return others <= pool->capacity || others + bytes - largest_settled(pool) <= pool->capacity;
    for (; older != self; older = TAILQ_NEXT(older, link)) {
        if (older->awaited)
            return false;
    }
    return others + bytes + pool->unevictable <= pool->capacity;
}

static void admit_waiting(memory_pool *pool)
{
    for (reservation *next = TAILQ_FIRST(&pool->queue); next; next = TAILQ_NEXT(next, link)) {
        if (!next->awaited)
            continue;
        if (!fits(next, next->awaited))
            return;
        set_bytes(next, next->awaited);
        set_awaited(next, 0);
        queue_push(next->retry_queue, next->retry);
    }
}

static void leave_pool(reservation *self)
{
    memory_pool *pool = self->pool;
    if (!pool)
        return;
    TAILQ_REMOVE(self->list, self, link);
    self->list = NULL;
    set_bytes(self, 0);
    set_awaited(self, 0);
    self->pool = NULL;
    admit_waiting(pool);
}

static void enqueue(reservation *self, memory_pool *pool)
{
    if (self->list == &pool->queue)
        return;
    leave_pool(self);
    if (!self->ticket)
        self->ticket = ++self->account->tickets;
    reservation *older = TAILQ_LAST(&pool->queue, reservations);
    while (older && older->ticket > self->ticket)
        older = TAILQ_PREV(older, reservations, link);
    if (older)
        TAILQ_INSERT_AFTER(&pool->queue, older, self, link);
    else
        TAILQ_INSERT_HEAD(&pool->queue, self, link);
    self->pool = pool;
    self->list = &pool->queue;
}

bool reservation_request(reservation *self, uint64_t bytes)
{
    assert(bytes);
    memory_account *account = self->account;
    memory_pool *pool = bytes <= SMALL_JOB_BYTES ? &account->small : &account->large;
    uv_mutex_lock(&account->lock);
    enqueue(self, pool);
    bool granted = fits(self, bytes);
    set_bytes(self, granted ? bytes : 0);
    set_awaited(self, granted ? 0 : bytes);
    admit_waiting(pool);
    uv_mutex_unlock(&account->lock);
    return granted;
}

bool reservation_grow(reservation *self, uint64_t bytes)
{
    memory_account *account = self->account;
    memory_pool *pool = &account->large;
    uv_mutex_lock(&account->lock);
    enqueue(self, pool);
    bool granted = bytes <= self->bytes || fits(self, bytes);
    if (granted)
        set_bytes(self, ph_count_max(bytes, self->bytes));
    /* Some of the cache always stays, or one huge job would make every small query cold. */
    uint64_t for_cache = ph_count_less(pool->capacity, pool->reserved);
    for_cache = ph_count_max(for_cache, pool->capacity / 8);
    uv_mutex_unlock(&account->lock);
    if (!granted)
        return false;

    uint64_t before = account->shrink_cache(account->cache, UINT64_MAX);
    uint64_t cached = account->shrink_cache(account->cache, for_cache);
    uv_mutex_lock(&account->lock);
    account->untrimmed += ph_count_less(before, cached);
    pool->unevictable = cached > for_cache ? cached : 0;
    uv_mutex_unlock(&account->lock);
    trim_before(account, bytes);
    return true;
}

void reservation_settle(reservation *self, uint64_t bytes)
{
    memory_account *account = self->account;
    uv_mutex_lock(&account->lock);
    if (!self->pool || (bytes > SMALL_JOB_BYTES && self->pool != &account->large))
        enqueue(self, &account->large);
    TAILQ_REMOVE(self->list, self, link);
    self->list = &self->pool->settled;
    TAILQ_INSERT_TAIL(self->list, self, link);
    set_bytes(self, bytes);
    admit_waiting(self->pool);
    uv_mutex_unlock(&account->lock);
}

void reservation_release(reservation *self)
{
    if (!self->pool)
        return;
    uv_mutex_lock(&self->account->lock);
    leave_pool(self);
    uv_mutex_unlock(&self->account->lock);
}

bool reservation_cancel_wait(reservation *self)
{
    uv_mutex_lock(&self->account->lock);
    bool was_waiting = self->awaited;
    if (was_waiting)
        leave_pool(self);
    uv_mutex_unlock(&self->account->lock);
    return was_waiting;
}
