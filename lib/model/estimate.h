/* estimate.h: what can be told about one instance from its own samples. */
#ifndef PH_MODEL_ESTIMATE_H
#define PH_MODEL_ESTIMATE_H

#include "model/profile.h"

#include <profhub/query.h>

/* LLVM's getHeadSamplesEstimate. `basis` may be NULL. */
uint64_t ph_head_estimate(const ph_profile *profile, const ph_node *node, ph_basis *basis);

/* How often one context called another: the call target's count or the callee's estimate. */
uint64_t ph_context_call_count(const ph_profile *profile, const ph_node *caller, ph_location site,
                               const ph_node *callee);

/* The largest line count, inlinees included. */
uint64_t ph_max_count_inside(const ph_node *node);

#endif
