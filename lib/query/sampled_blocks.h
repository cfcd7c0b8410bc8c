/* sampled_blocks.h: a function's control-flow graph, joined with its samples.
 *
 * The graph must have debug information. Both functions return false when out of memory. */
#ifndef PH_QUERY_SAMPLED_BLOCKS_H
#define PH_QUERY_SAMPLED_BLOCKS_H

#include "cfg/blocks.h"
#include "query/subject.h"

/* A function stands for its own record or, with contexts or without such a record, for the sum of
 * its instances. Clear *out either way. */
bool ph_blocks_join(const ph_profile *profile, const ph_subject *subject, const ph_cfg *cfg,
                    ph_rules rules, ph_blocks *out);

/* Whether a function, given by its GUID, has a graph of its own. */
typedef bool (*ph_has_graph)(void *closure, uint64_t guid);

/* Appends the direct calls for which the function's instances have no count, and interns their
 * callees. Calls in inlined code are left to that code's own graph, if it has one. */
bool ph_calls_estimate(ph_profile *profile, const ph_cfg *cfg, ph_has_graph has_graph,
                       void *closure, ph_estimated_calls *out);

/* Adds up the calls of one place to one callee, such as copies in an unrolled loop. */
void ph_estimated_calls_settle(ph_estimated_calls *calls);

#endif
