/* views.h: merged selections, cached under a memory budget and brought up to date on demand.
 *
 * A view is known by the windows and weights that it covers, so selections that come to the same
 * share it. Each of them keeps its own plan there, from which replies describe it.
 *
 * What a lease holds does not change. To bring a view up to date, its readers get a moment to
 * leave; if one stays, as an export does, the view moves on to a copy. */
#ifndef PROFHUBD_CACHE_VIEWS_H
#define PROFHUBD_CACHE_VIEWS_H

#include "daemon/cache/converted.h"
#include "daemon/cache/partial.h"
#include "daemon/runtime/queue.h"

#include <sys/queue.h>

typedef struct view view;

typedef struct view_cache {
    uv_mutex_t lock; /* never held together with a view's own */
    TAILQ_HEAD(view_list, view) by_recency;
    size_t count;
    uint64_t bytes;
    uint64_t budget;
    conversions converter;

    _Atomic uint64_t plans;   /* made, each from a catalog */
    _Atomic uint64_t loads;   /* of a whole selection */
    _Atomic uint64_t updates; /* that added only what was new */
    _Atomic uint64_t partial_loads;
} view_cache;

void view_cache_init(view_cache *cache, uint64_t budget);
void view_cache_destroy(view_cache *cache);

uint64_t view_cache_bytes(view_cache *cache);

/* Evicts idle views until the cache has at most `bytes`. Returns the bytes that are left. */
uint64_t view_cache_shrink(view_cache *cache, uint64_t bytes);

typedef struct {
    view *view;
    merged *merged;
    const plan *plan;
    uint64_t seq;
} lease;

typedef struct {
    const ph_selection *selection;
    uint64_t seq; /* the result includes every commit up to this */
    unsigned extras;
    const partial_order *only; /* if set, the lease need not have more than these functions */
} view_order;

typedef enum { VIEW_LEASED, VIEW_FAILED, VIEW_OCCUPIED } view_outcome;

/* Does not wait for another thread that is loading the same view, as a crowd of questions
 * would then take up every thread. Instead, pass out->view to view_await(). */
view_outcome view_acquire(view_cache *cache, database *db, view_order order, lease *out,
                          failure *why);

/* Adds what is new to the selection's view, if it has one that is idle and need not be loaded
 * again. After a failure the view is gone, and the next question finds the cause. */
void view_catch_up(view_cache *cache, database *db, const ph_selection *selection, unsigned extras);

/* Queues the job once the view is free. */
void view_await(view_cache *cache, view *occupied, job *retry, job_queue *queue);

void view_release(view_cache *cache, lease *held);

#endif
