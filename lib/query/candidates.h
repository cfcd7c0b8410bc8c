/* candidates.h: what the library's own analyses need beyond the public lists of calls. */
#ifndef PH_QUERY_CANDIDATES_H
#define PH_QUERY_CANDIDATES_H

#include "query/subject.h"

#include <profhub/query.h>

typedef struct {
    uint64_t total_samples; /* of its inlinees or child contexts */
    bool estimated;         /* from a control-flow graph */
} ph_call_detail;

/* These are ph_candidates_rank() and ph_callees_find() with a detail for each call. Even after a
 * failure, the caller releases *out, and *details with free(). */
ph_status ph_candidates_with_details(const ph_profile *profile, const char *caller, size_t top,
                                     ph_call_list *out, ph_call_detail **details, ph_error *err);
/* False when out of memory. */
bool ph_callees_with_details(const ph_profile *profile, const ph_subject *caller, ph_call_list *out,
                             ph_call_detail **details);

#endif
