/* overlap.h: how alike two profiles are, as `llvm-profdata overlap --sample` measures it.
 * docs/guides/comparing-profiles.md has the definitions. */
#ifndef PH_COMPARE_OVERLAP_H
#define PH_COMPARE_OVERLAP_H

#include "compare/pairing.h"

/* Only hot_functions and hot_blocks depend on the thresholds. */
ph_overlap ph_overlap_measure(const ph_pairing *pairing, const uint64_t hot_thresholds[PH_SIDES]);

/* The sum of the line counts, inlinees included. */
uint64_t ph_line_sum(const ph_node *node);

#endif
