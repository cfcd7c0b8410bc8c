/* estimate.h: what can be told about one instance from its own samples. */
#ifndef PH_ANALYSIS_ESTIMATE_H
#define PH_ANALYSIS_ESTIMATE_H

#include "model/profile.h"

#include <profhub/analysis.h>

/* LLVM's getHeadSamplesEstimate. `basis` may be NULL. */
uint64_t ph_head_estimate(const ph_profile *profile, const ph_node *node, ph_basis *basis);

/* The largest line count, inlinees included. */
uint64_t ph_max_count_inside(const ph_node *node);

#endif
