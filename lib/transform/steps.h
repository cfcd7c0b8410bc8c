/* steps.h: the steps of a transformation. */
#ifndef PH_TRANSFORM_STEPS_H
#define PH_TRANSFORM_STEPS_H

#include "transform/rewriter.h"

/* These fill a fresh rewriter from its source, which must have contexts. */
void ph_infer_callers(ph_rewriter *rewriter);
void ph_keep_calls(ph_rewriter *rewriter);
void ph_reduce_cold_contexts(ph_rewriter *rewriter, const ph_transform_options *options,
                             uint64_t threshold);
void ph_nest(ph_rewriter *rewriter);

/* The same for a source without contexts. */
void ph_outline_cold(ph_rewriter *rewriter, uint64_t hot);

/* The same for either. */
void ph_flatten(ph_rewriter *rewriter);

/* Adds the samples of clones such as f.constprop.0 to their originals, in a profile without
 * contexts or probes. */
ph_status ph_sum_clones(ph_transformed *result, ph_error *err);

/* Drops records by name. */
ph_status ph_filter_records(ph_transformed *result, const ph_transform_options *options,
                            ph_error *err);

/* Makes lines without samples neither cold nor hot to LLVM. Does nothing if there are none, or if
 * the counts are too large to be multiplied. */
ph_status ph_raise_missed(ph_transformed *result, ph_error *err);

#endif
