/* lines.h: all that was sampled in one function, by location, for showing beside its source. */
#ifndef PH_QUERY_LINES_H
#define PH_QUERY_LINES_H

#include "query/subject.h"

/* The count of a line, or the calls from there to one function. */
typedef struct {
    ph_location location;
    uint32_t callee; /* PH_NONE for the line itself */
    uint64_t count;
    uint64_t inlined_samples; /* the sum of the line counts in the callee's inlined code */
    bool inlined;
    bool estimated;
} ph_line_item;

typedef PH_ARRAY(ph_line_item) ph_line_items;

/* Sums the subject's instances. The items come by location, the line first and then the calls by
 * name. Returns false when out of memory. The caller frees the items whatever this returns. */
bool ph_line_items_find(const ph_profile *profile, const ph_subject *subject, ph_line_items *out);

#endif
