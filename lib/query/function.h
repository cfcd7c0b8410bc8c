/* function.h: one function from all sides: who calls it, where it has samples, and on which lines.
 */
#ifndef PH_QUERY_FUNCTION_H
#define PH_QUERY_FUNCTION_H

#include "query/subject.h"

/* One call site, summed over the instances of its function. */
typedef struct {
    uint32_t name;
    ph_location location;
    uint64_t count;
    bool inlined;   /* in some instance at least */
    bool estimated; /* likewise, from a control-flow graph */
} ph_caller;

typedef struct {
    ph_location location;
    uint64_t count;
} ph_line_heat;

/* Each list has the most samples first. */
typedef struct {
    PH_ARRAY(ph_caller) callers;
    PH_ARRAY(const ph_node *) instances;
    PH_ARRAY(ph_line_heat) lines; /* summed over the instances, without their inlinees */
} ph_function_report;

/* For a context, all of it is about that one instance. Returns false when out of memory. Clear the
 * report whatever this returns. */
bool ph_function_report_make(const ph_profile *profile, const ph_subject *subject,
                             ph_function_report *out);
void ph_function_report_clear(ph_function_report *report);

#endif
