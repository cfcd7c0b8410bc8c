/* method.h: how samples were taken, and how many were really taken.
 *
 * A profile's counts do not tell: llvm-profgen multiplies them by the bytes of code that they
 * cover, and a push may multiply them by a weight. */
#ifndef PH_SELECTION_METHOD_H
#define PH_SELECTION_METHOD_H

#include "model/profile.h"

#include <profhub/selection.h>

typedef unsigned ph_method_set;
enum { PH_ALL_METHODS = (1 << PH_METHODS) - 1 };

static inline ph_method_set ph_method_bit(ph_method method)
{
    return 1U << method;
}

/* The method whose counts are taken to be of the same scale. Fragments that do not say are mostly
 * the timer's, and were merged with the timer's before methods were recorded. */
static inline ph_method ph_method_scale(ph_method method)
{
    return method == PH_METHOD_UNKNOWN ? PH_METHOD_TIMER : method;
}

/* 500 bursts of 40 branches give most of the gain that more would. */
enum { PH_ENOUGH_BRANCHES = 20000, PH_ENOUGH_TIMER_SAMPLES = 5000 };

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

/* What a selection holds of one method. The functions below take an array of these, by method. */
typedef struct {
    uint64_t fragments;
    uint64_t samples;
    uint64_t observations;
} ph_method_total;

/* The methods that have a fragment. */
ph_method_set ph_methods_present(const ph_method_total totals[PH_METHODS]);

/* The methods that an answer covers when the query names none: those of the best scale that has
 * enough data, or else of the scale that is closest to having enough. */
ph_method_set ph_methods_by_default(const ph_method_total totals[PH_METHODS]);

/* Whether the methods are all known, and together have observed too little to tell what is cold. */
bool ph_methods_are_thin(const ph_method_total totals[PH_METHODS], ph_method_set which);

#endif
