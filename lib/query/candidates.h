/* candidates.h: what the library's own analyses need beyond the public lists of calls. */
#ifndef PH_QUERY_CANDIDATES_H
#define PH_QUERY_CANDIDATES_H

#include "query/subject.h"

#include <profhub/query.h>

/* ph_callees_find() that also gives, for each call, the total samples of its inlinees or child
 * contexts. False when out of memory. Either way the caller releases *out, and frees *totals. */
bool ph_callees_with_totals(const ph_profile *profile, const ph_subject *caller, ph_call_list *out,
                            uint64_t **totals);

#endif
