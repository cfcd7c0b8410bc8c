/* calls.h: the fields that all replies give of a call. */
#ifndef PH_ANSWERS_CALLS_H
#define PH_ANSWERS_CALLS_H

#include "common/json.h"

#include <profhub/query.h>

static inline void put_call_counts(json_object *out, const ph_call *call)
{
    put_text(out, "callee", call->callee);
    put_count(out, "count", call->count);
    put_count(out, "head_estimate", call->head_estimate);
    put_count(out, "target_count", call->target_count);
    put_bool(out, "inlined", call->inlined);
    put_bool(out, "estimated", call->estimated);
}

#endif
