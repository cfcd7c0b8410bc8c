/* method.h: how samples were taken, and how many were really taken.
 *
 * A profile's counts do not tell: llvm-profgen multiplies them by the bytes of code that they
 * cover, and a push may multiply them by a weight. */
#ifndef PH_ANALYSIS_METHOD_H
#define PH_ANALYSIS_METHOD_H

#include "model/profile.h"

/* From worst to best. Stores and deltas hold these numbers. */
typedef enum {
    PH_METHOD_UNKNOWN,
    PH_METHOD_TIMER,
    PH_METHOD_SOFTWARE,
    PH_METHOD_HARDWARE,
    PH_METHODS
} ph_method;

/* What some fragments of one method have observed: timer samples, or else taken branches. */
typedef struct {
    uint64_t observations;
    uint64_t estimated_fragments; /* those that did not say, so that their part is an estimate */
} ph_amount;

const char *ph_method_name(ph_method method);

/* False if no method has that name. */
bool ph_method_parse(const char *name, ph_method *out);

void ph_amount_add(ph_amount *into, ph_amount more);

/* For one fragment of a known method, before any weight. */
ph_status ph_amount_estimate(const ph_profile *fragment, ph_method method, ph_amount *out,
                             ph_error *err);

#endif
