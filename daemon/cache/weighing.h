/* weighing.h: adding a plan's windows to a profile, each with its weight.
 *
 * Windows of equal weight are summed, then weighed, and each count is rounded once. To add later
 * pushes with the same result, the unrounded fractions are kept, and so is the plain sum for each
 * fractional weight whose windows still get pushes. */
#ifndef PROFHUBD_CACHE_WEIGHING_H
#define PROFHUBD_CACHE_WEIGHING_H

#include "daemon/cache/coverage.h"

enum { MAX_KEPT_SUMS = 8 };

typedef struct {
    ph_weight weight;
    ph_profile *sum;
} kept_sum;

/* Start it zeroed. */
typedef struct {
    ph_profile *fractions; /* NULL if no sum is kept */
    kept_sum kept[MAX_KEPT_SUMS];
    size_t kept_count;
} weighing;

/* Merges what is new in some windows of equal weight, which are in order of series and id. `into`
 * has the ids of the whole profile, though perhaps no names. */
typedef void (*window_loader)(void *closure, const planned_window *windows, size_t count,
                              ph_profile *into);

typedef struct {
    database *db; /* in which a failure shows */
    window_loader load;
    void *closure;
} window_source;

/* Adds what `next` has beyond `had`. Unless `had` is empty, weighing_can_add() must allow it. */
void weighing_add(weighing *self, window_source from, const coverage *had, const plan *next,
                  ph_profile *whole);

bool weighing_can_add(const weighing *self, const coverage *had, const plan *next);

size_t weighing_bytes(const weighing *self);
void weighing_clear(weighing *self);

#endif
