/* diff.h: the query's profile against a base, which each host finds in its own way. */
#ifndef PH_ANSWERS_DIFF_H
#define PH_ANSWERS_DIFF_H

#include "answers/query.h"

void put_diff(query *q, const ph_profile *base, const ph_summary *base_summary);

#endif
