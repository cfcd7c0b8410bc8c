#include "daemon/cache/views.h"

#include "daemon/cache/view_samples.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MAX_VIEWS = 1024 };

static shared_plan *hold_plan(shared_plan *self)
{
    self->holders++;
    return self;
}

static void release_plan(shared_plan **held)
{
    if (*held && --(*held)->holders == 0) {
        plan_clear(&(*held)->plan);
        free(*held);
    }
    *held = NULL;
}

static known_selection *find_selection(view *self, const ph_buffer *key)
{
    for (size_t i = 0; i < self->selection_count; i++) {
        const ph_buffer *known = &self->selections[i].key;
        if (known->size == key->size && memcmp(known->data, key->data, key->size) == 0)
            return &self->selections[i];
    }
    return NULL;
}

static void forget_selection(view *self, known_selection *known)
{
    ph_buffer_clear(&known->key);
    release_plan(&known->plan);
    const known_selection *last = &self->selections[--self->selection_count];
    memmove(known, known + 1, (size_t)(last - known) * sizeof *known);
}

static known_selection *add_selection(view *self, const ph_buffer *key)
{
    known_selection *known = find_selection(self, key);
    if (known)
        return known;
    if (self->selection_count == MAX_SELECTIONS)
        forget_selection(self, self->selections);
    known = &self->selections[self->selection_count++];
    *known = (known_selection){0};
    ph_put_bytes(&known->key, key->data, key->size);
    must(!known->key.failed);
    return known;
}

void view_cache_init(view_cache *cache, uint64_t budget)
{
    *cache = (view_cache){.budget = budget};
    TAILQ_INIT(&cache->by_recency);
    conversions_init(&cache->converter);
    must(uv_mutex_init(&cache->lock) == 0);
}

static void free_views(struct view_list *list)
{
    for (view *self = TAILQ_FIRST(list), *next; self; self = next) {
        next = TAILQ_NEXT(self, link);
        assert(!self->users && !self->occupied);
        merged_free(self->current);
        coverage_clear(&self->covers);
        while (self->selection_count)
            forget_selection(self, self->selections);
        free(self->waiters.items);
        uv_cond_destroy(&self->changed);
        uv_mutex_destroy(&self->lock);
        free(self);
    }
}

void view_cache_destroy(view_cache *cache)
{
    free_views(&cache->by_recency);
    conversions_destroy(&cache->converter);
    uv_mutex_destroy(&cache->lock);
}

uint64_t view_cache_bytes(view_cache *cache)
{
    uv_mutex_lock(&cache->lock);
    uint64_t bytes = cache->bytes;
    uv_mutex_unlock(&cache->lock);
    return bytes;
}

/* Under the cache's lock. */
static void enter(acquisition *asked, view *self)
{
    TAILQ_REMOVE(&asked->cache->by_recency, self, link);
    TAILQ_INSERT_HEAD(&asked->cache->by_recency, self, link);
    asked->view = self;
    asked->must_wait = self->occupied;
    self->users++;
    self->occupied = true;
}

/* Enters the view that the selection last came to, if any, and takes its plan if that will do. */
static void enter_by_key(acquisition *asked)
{
    uv_mutex_lock(&asked->cache->lock);
    for (view *self = TAILQ_FIRST(&asked->cache->by_recency); self; self = TAILQ_NEXT(self, link)) {
        const known_selection *known = find_selection(self, &asked->key);
        if (!known)
            continue;
        enter(asked, self);
        if (!asked->must_wait && known->plan && known->seq >= asked->order.seq &&
            view_is_complete(asked)) {
            asked->plan = hold_plan(known->plan);
            asked->seq = known->seq;
        }
        break;
    }
    uv_mutex_unlock(&asked->cache->lock);
}

static void enter_by_plan(acquisition *asked)
{
    view_cache *cache = asked->cache;
    uv_mutex_lock(&cache->lock);
    view *best = NULL;
    for (view *self = TAILQ_FIRST(&cache->by_recency); self; self = TAILQ_NEXT(self, link)) {
        if ((!best || self->covers.windows.count > best->covers.windows.count) &&
            coverage_leads_to(&self->covers, &asked->plan->plan))
            best = self;
    }
    if (!best) {
        best = must_have(calloc(1, sizeof *best));
        must(uv_mutex_init(&best->lock) == 0 && uv_cond_init(&best->changed) == 0);
        coverage_set(&best->covers, &asked->plan->plan);
        TAILQ_INSERT_HEAD(&cache->by_recency, best, link);
        cache->count++;
    }
    add_selection(best, &asked->key);
    enter(asked, best);
    uv_mutex_unlock(&cache->lock);
}

static void evict(view_cache *cache, view *self, struct view_list *evicted)
{
    TAILQ_REMOVE(&cache->by_recency, self, link);
    TAILQ_INSERT_TAIL(evicted, self, link);
    cache->bytes -= self->bytes;
    cache->count--;
}

/* Evicts from the least recently used on, but keeps `self` while a selection comes to it. */
static void leave(view_cache *cache, view *self)
{
    struct view_list evicted = TAILQ_HEAD_INITIALIZER(evicted);
    uv_mutex_lock(&cache->lock);
    assert(self->users);
    if (--self->users == 0 && !self->selection_count)
        evict(cache, self, &evicted);
    for (view *candidate = TAILQ_LAST(&cache->by_recency, view_list), *newer;
         candidate && (cache->bytes > cache->budget || cache->count > MAX_VIEWS);
         candidate = newer) {
        newer = TAILQ_PREV(candidate, view_list, link);
        if (!candidate->users && candidate != self)
            evict(cache, candidate, &evicted);
    }
    uv_mutex_unlock(&cache->lock);
    free_views(&evicted);
}

/* Lets the next thread occupy the view. */
static void end_refresh(view_cache *cache, view *self)
{
    if (self->current)
        self->current->uncounted_bytes = 0;
    uint64_t bytes = self->current ? merged_bytes(self->current) : 0;
    uv_mutex_lock(&cache->lock);
    bytes += self->covers.windows.capacity * sizeof(covered_window);
    for (size_t i = 0; i < self->selection_count; i++)
        bytes += self->selections[i].plan ? plan_bytes(&self->selections[i].plan->plan) : 0;
    cache->bytes += bytes - self->bytes;
    self->bytes = bytes;
    self->occupied = false;
    for (size_t i = 0; i < self->waiters.count; i++)
        queue_push(self->waiters.items[i].queue, self->waiters.items[i].retry);
    self->waiters.count = 0;
    uv_mutex_unlock(&cache->lock);
}

/* For when the selection no longer comes to the view that is occupied for it. */
static void move_out(acquisition *asked)
{
    uv_mutex_lock(&asked->cache->lock);
    known_selection *known = find_selection(asked->view, &asked->key);
    if (known)
        forget_selection(asked->view, known);
    uv_mutex_unlock(&asked->cache->lock);
    end_refresh(asked->cache, asked->view);
    leave(asked->cache, asked->view);
    asked->view = NULL;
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

/* Brings the view up to the new plan, inside the transaction that made the plan. */
static void advance(acquisition *asked)
{
    view *self = asked->view;
    plan *next = &asked->plan->plan;
    bool is_same = view_samples_advance(asked);
    self->seq = asked->seq;

    uv_mutex_lock(&asked->cache->lock);
    coverage_set(&self->covers, next);
    for (size_t i = 0; !is_same && i < self->selection_count; i++)
        release_plan(&self->selections[i].plan);
    known_selection *known = add_selection(self, &asked->key);
    release_plan(&known->plan);
    known->plan = hold_plan(asked->plan);
    known->seq = asked->seq;
    uv_mutex_unlock(&asked->cache->lock);

    /* Nobody else reads the plan while the view is occupied. */
    const merged *loaded = asked->partial ? asked->partial : self->current;
    if (loaded) {
        converted_describe(loaded, next);
        converted_check(loaded, next, &asked->db->why);
    }
}

/* Leaves no plan if the caller must wait, or try again. */
static bool refresh(acquisition *asked, failure *why)
{
    database *db = asked->db;
    asked->cache->plans++;
    asked->plan = hold_plan(must_have(calloc(1, sizeof *asked->plan)));
    db_begin_reading(db);
    asked->seq = catalog_seq(db);
    bool planned = plan_make(db, asked->order.selection, &asked->plan->plan, why) && db_ok(db) &&
                   plan_can_answer(&asked->plan->plan, why);
    if (planned && asked->view && !coverage_leads_to(&asked->view->covers, &asked->plan->plan))
        move_out(asked);
    if (planned && !asked->view)
        enter_by_plan(asked);
    /* Since this transaction began, another selection may have taken the view further. */
    if (planned && !asked->must_wait && asked->view->seq <= asked->seq)
        advance(asked);
    else
        release_plan(&asked->plan);
    return db_finish(db, why) && planned;
}

static view_outcome acquire(acquisition *asked, lease *out, failure *why)
{
    enter_by_key(asked);
    bool refreshed = true;
    while (refreshed && !asked->plan && !asked->must_wait)
        refreshed = refresh(asked, why);
    view *self = asked->view;
    *out = (lease){self, .seq = asked->seq};
    if (asked->must_wait && refreshed)
        return VIEW_OCCUPIED;
    if (!refreshed) {
        merged_free(asked->partial);
        release_plan(&asked->plan);
        if (asked->must_wait)
            leave(asked->cache, self);
        else if (self)
            move_out(asked);
        return VIEW_FAILED;
    }
    uv_mutex_lock(&self->lock);
    out->plan = &asked->plan->plan;
    out->merged = asked->partial ? asked->partial : self->current;
    out->merged->readers++;
    uv_mutex_unlock(&self->lock);
    end_refresh(asked->cache, self);
    return VIEW_LEASED;
}

view_outcome view_acquire(view_cache *cache, database *db, view_order order, lease *out,
                          failure *why)
{
    acquisition asked = {cache, db, .order = order};
    ph_put_selection_key(&asked.key, order.selection);
    must(!asked.key.failed);
    view_outcome outcome = acquire(&asked, out, why);
    ph_buffer_clear(&asked.key);
    return outcome;
}

/* False if the view's samples are lost. */
static bool update_in_place(acquisition *asked)
{
    database *db = asked->db;
    failure why = {0};
    asked->cache->plans++;
    asked->plan = hold_plan(must_have(calloc(1, sizeof *asked->plan)));
    plan *next = &asked->plan->plan;
    db_begin_reading(db);
    asked->seq = catalog_seq(db);
    bool updates = plan_make(db, asked->order.selection, next, &why) && db_ok(db) &&
                   plan_can_answer(next, &why) && coverage_leads_to(&asked->view->covers, next) &&
                   merged_can_advance(asked->view->current, db, &asked->view->covers, next);
    if (updates)
        advance(asked);
    release_plan(&asked->plan);
    return db_finish(db, &why) || !updates;
}

static bool is_loaded_and_idle(view *self)
{
    uv_mutex_lock(&self->lock);
    bool is_idle = self->current && !self->current->readers;
    uv_mutex_unlock(&self->lock);
    return is_idle;
}

void view_catch_up(view_cache *cache, database *db, const ph_selection *selection, unsigned extras)
{
    acquisition asked = {cache, db, .order = {selection, UINT64_MAX, .extras = extras}};
    ph_put_selection_key(&asked.key, selection);
    must(!asked.key.failed);
    enter_by_key(&asked);
    if (asked.view && !asked.must_wait) {
        if (is_loaded_and_idle(asked.view) && !update_in_place(&asked))
            move_out(&asked);
        else
            end_refresh(cache, asked.view);
    }
    if (asked.view)
        leave(cache, asked.view);
    ph_buffer_clear(&asked.key);
}

/* For what an answer has built, until the view's next refresh counts everything again. */
static void count_growth(view_cache *cache, view *self, uint64_t bytes)
{
    uv_mutex_lock(&cache->lock);
    self->bytes += bytes;
    cache->bytes += bytes;
    uv_mutex_unlock(&cache->lock);
}

void view_release(view_cache *cache, lease *held)
{
    view *self = held->view;
    uv_mutex_lock(&self->lock);
    assert(held->merged->readers);
    bool last = --held->merged->readers == 0;
    bool replaced = held->merged != self->current;
    uint64_t growth = replaced ? 0 : atomic_exchange(&held->merged->uncounted_bytes, 0);
    if (last)
        uv_cond_broadcast(&self->changed);
    uv_mutex_unlock(&self->lock);
    if (growth)
        count_growth(cache, self, growth);
    if (last && replaced)
        merged_free(held->merged);
    release_plan(&(shared_plan *){CONTAINER_OF(held->plan, shared_plan, plan)});
    leave(cache, self);
}

uint64_t view_cache_shrink(view_cache *cache, uint64_t bytes)
{
    struct view_list evicted = TAILQ_HEAD_INITIALIZER(evicted);
    uv_mutex_lock(&cache->lock);
    for (view *candidate = TAILQ_LAST(&cache->by_recency, view_list), *newer;
         candidate && cache->bytes > bytes; candidate = newer) {
        newer = TAILQ_PREV(candidate, view_list, link);
        if (!candidate->users)
            evict(cache, candidate, &evicted);
    }
    uint64_t left = cache->bytes;
    uv_mutex_unlock(&cache->lock);
    free_views(&evicted);
    return left;
}
