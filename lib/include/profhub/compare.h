/* compare.h: how alike two profiles are, and what has changed most between them. */
#ifndef PROFHUB_COMPARE_H
#define PROFHUB_COMPARE_H

#include <profhub/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The index into each array of two. */
typedef enum { PH_BASE, PH_NEW } ph_side;
enum { PH_SIDES = 2 };

enum { PH_FULL_OVERLAP = 1000000 };

/* The measures of `llvm-profdata overlap --sample`. */
typedef struct {
    uint64_t sums[PH_SIDES]; /* of all line counts */

    /* From 0 to PH_FULL_OVERLAP; 0 where there is nothing to compare. */
    uint64_t similarity;
    uint64_t samples;
    uint64_t functions;
    uint64_t hot_functions;
    uint64_t hot_blocks;
} ph_overlap;

/* A record or a call. A name is spelled out if either profile spells it. */
typedef struct {
    char *context;        /* of the record, or of the caller */
    char *callee;         /* NULL for a record */
    ph_location location; /* of a call */
    uint64_t counts[PH_SIDES];
} ph_change;

/* The largest change in share comes first, and of two equal changes the rise. */
typedef struct {
    ph_change *items;
    size_t count;
    size_t changed;          /* the count before `top` cut it */
    uint64_t sums[PH_SIDES]; /* what the counts are shares of */
} ph_change_list;

typedef struct {
    ph_overlap overlap;
    ph_change_list functions;  /* records, by the sum of their line counts */
    ph_change_list candidates; /* inline candidates, by their count */
} ph_comparison;

typedef struct {
    size_t size; /* sizeof(ph_compare_options) */
    size_t top;  /* the most changes in each list; 0 means all */
    /* By side, for hot_functions and hot_blocks. NULL takes each profile's own, from its summary.
     */
    const uint64_t *hot_thresholds;
} ph_compare_options;

/* Matches functions by GUID. `options` may be NULL. Fails with PH_EKIND for profiles of two kinds.
 * The result owns its strings; ph_comparison_free() is also safe after a failure. */
PH_API ph_status ph_comparison_compute(const ph_profile *base, const ph_profile *newer,
                                       const ph_compare_options *options, ph_comparison *out,
                                       ph_error *err);
PH_API void ph_comparison_free(ph_comparison *comparison);

#ifdef __cplusplus
}
#endif

#endif
