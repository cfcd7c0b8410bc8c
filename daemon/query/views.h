/* views.h: merged selections, cached under a memory budget and brought up to date on demand.
 *
 * What a lease holds does not change. To bring a view up to date, its readers get a moment to
 * leave; if one stays, as an export does, the view moves on to a copy. */
#ifndef PROFHUBD_QUERY_VIEWS_H
#define PROFHUBD_QUERY_VIEWS_H

#include "daemon/query/merged.h"

#include <stdatomic.h>
#include <sys/queue.h>

typedef struct view view;

typedef struct {
    uv_mutex_t lock; /* never taken before a view's own */
    TAILQ_HEAD(view_list, view) by_recency;
    size_t count;
    uint64_t bytes;
    uint64_t budget;
    const _Atomic uint64_t *committed_seq;
} view_cache;

void view_cache_init(view_cache *cache, uint64_t budget, const _Atomic uint64_t *committed_seq);
void view_cache_destroy(view_cache *cache);

uint64_t view_cache_bytes(view_cache *cache);

typedef struct {
    view *view;
    merged *merged;
    uint64_t seq;
} lease;

/* The result includes every commit that was published before the call. */
bool view_acquire(view_cache *cache, database *db, const ph_selection *selection, bool with_symbols,
                  lease *out, failure *why);

void view_release(view_cache *cache, lease *held);

#endif
