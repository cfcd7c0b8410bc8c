/* nearest.h: the names to offer when a lookup finds no function.
 *
 * Both functions fill an empty list with a few names, and return false when out of memory. */
#ifndef PH_QUERY_NEAREST_H
#define PH_QUERY_NEAREST_H

#include "model/merge.h"
#include "query/subject.h"

#include <profhub/query.h>

/* Reads every name that the profile uses. */
bool ph_nearest_names(const ph_profile *profile, const ph_usage *usage, const char *wanted,
                      bool demangles, ph_string_list *out);

/* Picks from spelled names that fit equally well. */
bool ph_nearest_among(const ph_profile *profile, const ph_id_list *names, ph_string_list *out);

#endif
