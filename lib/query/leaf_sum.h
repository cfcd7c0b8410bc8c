/* leaf_sum.h: the heads and lines of all contexts of a function as one node, as the summary counts
 * them. `scratch` holds the sum's entries. Adding returns false when out of memory. */
#ifndef PH_QUERY_LEAF_SUM_H
#define PH_QUERY_LEAF_SUM_H

#include "model/profile.h"

/* Replaces the content of the sum, and settles it. */
bool ph_leaf_sum_compute(ph_profile *scratch, ph_node *sum, const ph_profile *profile,
                         uint32_t name);

/* May leave the sum unsettled. */
bool ph_leaf_sum_add(ph_profile *scratch, ph_node *sum, const ph_node *context);

/* Takes a context's counts out of a settled sum, whose lines all stay. False if one of the sums has
 * saturated, so that it has to be computed again. */
bool ph_leaf_sum_subtract(ph_node *sum, const ph_node *context);

#endif
