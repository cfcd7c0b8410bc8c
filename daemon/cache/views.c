#include "daemon/cache/views.h"

#include <assert.h>
#include <stdlib.h>

enum { MAX_VIEWS = 1024, READER_WAIT_NANOSECONDS = 3 * 1000 * 1000 };

typedef struct {
    job *retry;
    job_queue *queue;
} waiter;

struct view {
    /* Under the cache's lock. */
    TAILQ_ENTRY(view) link;
    ph_buffer key;
    size_t users;
    uint64_t bytes;
    bool occupied; /* by the one thread that may refresh it */
    PH_ARRAY(waiter) waiters;

    uv_mutex_t lock;
    uv_cond_t changed;
    merged *current; /* NULL until loaded, and after a failure */
    uint64_t seq;
};

void view_cache_init(view_cache *cache, uint64_t budget)
{
    *cache = (view_cache){.budget = budget};
    TAILQ_INIT(&cache->by_recency);
    must(uv_mutex_init(&cache->lock) == 0);
}

static void free_views(struct view_list *list)
{
    for (view *self = TAILQ_FIRST(list), *next; self; self = next) {
        next = TAILQ_NEXT(self, link);
        assert(!self->users && !self->occupied);
        merged_free(self->current);
        ph_buffer_clear(&self->key);
        free(self->waiters.items);
        uv_cond_destroy(&self->changed);
        uv_mutex_destroy(&self->lock);
        free(self);
    }
}

void view_cache_destroy(view_cache *cache)
{
    free_views(&cache->by_recency);
    uv_mutex_destroy(&cache->lock);
}

uint64_t view_cache_bytes(view_cache *cache)
{
    uv_mutex_lock(&cache->lock);
    uint64_t bytes = cache->bytes;
    uv_mutex_unlock(&cache->lock);
    return bytes;
}

static view *enter(view_cache *cache, const ph_selection *selection, bool *was_occupied)
{
    ph_buffer key = {0};
    ph_put_selection_key(&key, selection);
    must(!key.failed);

    uv_mutex_lock(&cache->lock);
    view *self = TAILQ_FIRST(&cache->by_recency);
    while (self && (self->key.size != key.size || memcmp(self->key.data, key.data, key.size) != 0))
        self = TAILQ_NEXT(self, link);
    if (self) {
        TAILQ_REMOVE(&cache->by_recency, self, link);
        ph_buffer_clear(&key);
    } else {
        self = must_have(calloc(1, sizeof *self));
        self->key = key;
        must(uv_mutex_init(&self->lock) == 0 && uv_cond_init(&self->changed) == 0);
        cache->count++;
    }
    TAILQ_INSERT_HEAD(&cache->by_recency, self, link);
    self->users++;
    *was_occupied = self->occupied;
    self->occupied = true;
    uv_mutex_unlock(&cache->lock);
    return self;
}

/* Evicts from the least recently used on, but keeps `self` if it holds anything. */
static void leave(view_cache *cache, view *self)
{
    struct view_list evicted = TAILQ_HEAD_INITIALIZER(evicted);
    uv_mutex_lock(&cache->lock);
    assert(self->users);
    self->users--;
    view *candidate = self->bytes ? TAILQ_LAST(&cache->by_recency, view_list) : self;
    for (view *newer; candidate; candidate = newer) {
        newer = TAILQ_PREV(candidate, view_list, link);
        if (candidate->bytes && cache->bytes <= cache->budget && cache->count <= MAX_VIEWS)
            break;
        if (candidate->users || (candidate == self && self->bytes))
            continue;
        TAILQ_REMOVE(&cache->by_recency, candidate, link);
        TAILQ_INSERT_TAIL(&evicted, candidate, link);
        cache->bytes -= candidate->bytes;
        cache->count--;
    }
    uv_mutex_unlock(&cache->lock);
    free_views(&evicted);
}

static void end_refresh(view_cache *cache, view *self, uint64_t bytes)
{
    uv_mutex_lock(&cache->lock);
    cache->bytes += bytes - self->bytes;
    self->bytes = bytes;
    self->occupied = false;
    for (size_t i = 0; i < self->waiters.count; i++)
        queue_push(self->waiters.items[i].queue, self->waiters.items[i].retry);
    self->waiters.count = 0;
    uv_mutex_unlock(&cache->lock);
}

void view_await(view_cache *cache, view *occupied, job *retry, job_queue *queue)
{
    uv_mutex_lock(&cache->lock);
    if (occupied->occupied)
        must(PH_PUSH(&occupied->waiters, (waiter){retry, queue}));
    else
        queue_push(queue, retry);
    uv_mutex_unlock(&cache->lock);
    leave(cache, occupied);
}

/* What is replaced lives on until its last reader leaves. */
static void replace_current(view *self, merged *next)
{
    if (self->current && !self->current->readers)
        merged_free(self->current);
    self->current = next;
}

static void advance(view *self, database *db, plan *next, unsigned extras)
{
    merged *current = self->current;
    if (!current || !merged_can_advance(current, db, next)) {
        extras |= current ? current->extras & WITH_SYMBOLS : 0;
        replace_current(self, merged_new());
        merged_advance(self->current, db, &self->current->plan, next, extras);
        return;
    }
    while (current->readers &&
           uv_cond_timedwait(&self->changed, &self->lock, READER_WAIT_NANOSECONDS) == 0)
        continue;
    merged *target = current->readers ? merged_copy(current) : current;
    if (!target) {
        db_check_decoded(db, PH_ENOMEM, "a selection");
        return;
    }
    merged_advance(target, db, &current->plan, next, extras);
    self->current = target;
}

static bool refresh(view *self, database *db, const ph_selection *selection, unsigned extras,
                    failure *why)
{
    plan next = {0};
    db_begin_reading(db);
    uint64_t seq = catalog_seq(db);
    bool planned = plan_make(db, selection, &next, why) && db_ok(db);
    if (planned && (!self->current || !plan_equal(&self->current->plan, &next) ||
                    extras & ~self->current->extras))
        advance(self, db, &next, extras);
    plan_clear(&next);

    bool fresh = db_finish(db, why) && planned;
    if (!fresh)
        replace_current(self, NULL);
    self->seq = seq;
    return fresh;
}

view_outcome view_acquire(view_cache *cache, database *db, view_order order, lease *out,
                          failure *why)
{
    bool was_occupied;
    view *self = enter(cache, order.selection, &was_occupied);
    *out = (lease){.view = self};
    if (was_occupied)
        return VIEW_OCCUPIED;

    uv_mutex_lock(&self->lock);
    bool fresh =
        (self->current && self->seq >= order.seq && !(order.extras & ~self->current->extras)) ||
        refresh(self, db, order.selection, order.extras, why);
    *out = (lease){self, self->current, self->seq};
    if (fresh)
        self->current->readers++;
    uv_mutex_unlock(&self->lock);
    end_refresh(cache, self, fresh ? merged_bytes(out->merged) : 0);
    if (!fresh)
        leave(cache, self);
    return fresh ? VIEW_LEASED : VIEW_FAILED;
}

void view_release(view_cache *cache, lease *held)
{
    view *self = held->view;
    uv_mutex_lock(&self->lock);
    assert(held->merged->readers);
    bool last = --held->merged->readers == 0;
    bool replaced = held->merged != self->current;
    if (last)
        uv_cond_broadcast(&self->changed);
    uv_mutex_unlock(&self->lock);
    if (last && replaced)
        merged_free(held->merged);
    leave(cache, self);
}
