/* steps.h: the steps of a rewrite. Each fills a fresh draft from its source. */
#ifndef PH_TRANSFORM_STEPS_H
#define PH_TRANSFORM_STEPS_H

#include "transform/draft.h"
#include "transform/rewrite.h"

/* Notes in the result that its profile is what is left of so many records and samples. */
void ph_note_dropped(ph_rewritten *result, size_t records, uint64_t samples);

/* Drops records from result->profile, which is first made a copy of the source if it is NULL. */
ph_status ph_filter_records(const ph_profile *source, const ph_rewrite_options *options,
                            ph_rewritten *result, ph_error *err);

/* For sources with contexts. */
void ph_infer_callers(ph_draft *draft);
void ph_keep_calls(ph_draft *draft);
void ph_reduce_cold_contexts(ph_draft *draft, const ph_rewrite_options *options,
                             uint64_t threshold);
void ph_nest(ph_draft *draft);

/* For sources without. */
void ph_outline_cold(ph_draft *draft, uint64_t hot);

/* For either. */
void ph_flatten(ph_draft *draft);

#endif
