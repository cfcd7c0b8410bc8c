/* coverage.h: what decides the content of a merged profile, however its selection was written. */
#ifndef PROFHUBD_CACHE_COVERAGE_H
#define PROFHUBD_CACHE_COVERAGE_H

#include "daemon/cache/plan.h"

typedef struct {
    int64_t id;
    uint64_t last_seq;
    ph_weight weight;
} covered_window;

/* A zeroed coverage has no windows. */
typedef struct {
    PH_ARRAY(covered_window) windows; /* by id */
    int64_t newest_window;            /* of the whole profile at the time */
    unsigned flags;
    uint64_t symbols_seq;
    uint64_t spellings_seq;
    uint64_t graphs_seq;
    uint64_t binaries_hash;
} coverage;

/* Replaces the content. */
void coverage_set(coverage *self, const plan *from);
void coverage_clear(coverage *self);

/* The last delta that it has of the window; 0 if it lacks the window. */
uint64_t coverage_seq_of(const coverage *self, int64_t window);

/* Whether the plan has the same windows and weights, apart from windows that were made since. */
bool coverage_leads_to(const coverage *self, const plan *next);

/* Whether the plan merges to the same profile. */
bool coverage_equals(const coverage *self, const plan *next);

static inline bool same_weight(ph_weight a, ph_weight b)
{
    return a.numerator == b.numerator && a.denominator == b.denominator;
}

#endif
