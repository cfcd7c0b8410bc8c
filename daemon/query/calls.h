/* calls.h: the fields that all replies give of a call. */
#ifndef PROFHUBD_QUERY_CALLS_H
#define PROFHUBD_QUERY_CALLS_H

#include "common/json.h"
#include "query/candidates.h"

void put_call_counts(json_object *out, const ph_call *call, const ph_call_detail *detail);

#endif
