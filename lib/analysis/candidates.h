/* candidates.h: what the library's own analyses need beyond the public lists of calls. */
#ifndef PH_ANALYSIS_CANDIDATES_H
#define PH_ANALYSIS_CANDIDATES_H

#include "analysis/subject.h"

#include <profhub/analysis.h>

/* ph_callees_find(), and for each call the total samples of its inlinees or child contexts.
 * False when out of memory. Either way the caller releases *out, and *totals with free(). */
bool ph_callees_with_totals(const ph_profile *profile, const ph_subject *caller, ph_call_list *out,
                            uint64_t **totals);

static inline ph_location ph_call_location(const ph_call *call)
{
    return ph_location_at(call->offset, call->discriminator);
}

#endif
