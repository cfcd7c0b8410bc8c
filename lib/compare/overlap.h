/* overlap.h: how alike two profiles are, as `llvm-profdata overlap --sample` measures it.
 * docs/guides/comparing-profiles.md has the definitions. */
#ifndef PH_COMPARE_OVERLAP_H
#define PH_COMPARE_OVERLAP_H

#include "compare/pairing.h"

enum { PH_FULL_OVERLAP = 1000000 };

typedef struct {
    uint64_t sums[PH_SIDES]; /* of all line counts */

    /* From 0 to PH_FULL_OVERLAP; 0 where there is nothing to compare. */
    uint64_t similarity;
    uint64_t samples;
    uint64_t functions;
    uint64_t hot_functions;
    uint64_t hot_blocks;
} ph_overlap;

/* Only the last two figures depend on the thresholds. */
ph_overlap ph_overlap_measure(const ph_pairing *pairing, const uint64_t hot_thresholds[PH_SIDES]);

/* The sum of the line counts, inlinees included. */
uint64_t ph_line_sum(const ph_node *node);

#endif
