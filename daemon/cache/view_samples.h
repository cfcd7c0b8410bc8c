/* view_samples.h: the inside of a view, and bringing its samples up to a plan. Only for views.c,
 * which decides who occupies a view and how long it stays. */
#ifndef PROFHUBD_CACHE_VIEW_SAMPLES_H
#define PROFHUBD_CACHE_VIEW_SAMPLES_H

#include "daemon/cache/views.h"

enum { MAX_SELECTIONS = 8 };

typedef struct {
    job *retry;
    job_queue *queue;
} waiter;

typedef struct {
    plan plan;
    _Atomic size_t holders;
} shared_plan;

/* A selection that has come to the view. */
typedef struct {
    ph_buffer key;
    shared_plan *plan; /* NULL unless it describes what the view has now */
    uint64_t seq;
} known_selection;

struct view {
    /* Under the cache's lock. Only the thread that occupies the view changes `covers`. */
    TAILQ_ENTRY(view) link;
    coverage covers;
    known_selection selections[MAX_SELECTIONS]; /* the latest to come is last */
    size_t selection_count;
    size_t users;
    uint64_t bytes;
    bool occupied; /* by the one thread that may refresh it */
    PH_ARRAY(waiter) waiters;

    /* For the thread that occupies it. */
    uint64_t seq;
    partial_costs spent;

    uv_mutex_t lock;
    uv_cond_t changed;
    merged *current; /* NULL until loaded, and after a failure */
};

/* One call of view_acquire(). */
typedef struct {
    view_cache *cache;
    database *db;
    view_order order;
    ph_buffer key;
    view *view; /* which it uses and, unless it `must_wait`, occupies */
    bool must_wait;
    shared_plan *plan; /* which it holds */
    uint64_t seq;      /* of that plan */
    merged *partial;   /* which it leases in place of the view's own */
} acquisition;

/* Whether the occupied view has all that is asked for, as long as its coverage stays. */
bool view_is_complete(const acquisition *asked);

/* Inside the transaction that made the plan. Returns whether the view's other plans still describe
 * it. */
bool view_samples_advance(acquisition *asked);

#endif
