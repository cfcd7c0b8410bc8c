/* calls.c: who calls whom: inline candidates. */
#include "daemon/query/calls.h"

#include "daemon/query/handlers.h"
#include "daemon/query/lookup.h"

#include <stdlib.h>

void put_call_counts(json_object *out, const ph_call *call, const ph_call_detail *detail)
{
    put_text(out, "callee", call->callee);
    put_count(out, "count", call->count);
    put_count(out, "head_estimate", call->head_estimate);
    put_count(out, "target_count", call->target_count);
    put_bool(out, "inlined", call->inlined);
    put_bool(out, "estimated", detail->estimated);
}

static bool rank(query *q, const char *caller, ph_call_list *out, ph_call_detail **details)
{
    uv_thread_t thread;
    bool summarising = merged_start_summary(q->lease.merged, &thread);
    ph_status status =
        ph_candidates_with_details(q->profile, caller, q->top, out, details, query_error(q));
    if (summarising)
        uv_thread_join(&thread);
    return query_check(q, status);
}

static void answer_inline(query *q)
{
    const char *given = request_parameter(q->req, "caller");
    char *caller = given ? lookup_subject(q, given) : NULL;
    ph_summary summary;
    ph_call_list ranked = {0};
    ph_call_detail *details = NULL;
    if ((caller || !given) && rank(q, caller, &ranked, &details) && query_summary(q, &summary)) {
        put_count(q->reply, "hot_threshold", summary.hot_threshold);
        json_object *candidates = put_array(q->reply, "candidates");
        for (size_t i = 0; i < ranked.count; i++) {
            const ph_call *call = &ranked.items[i];
            json_object *out = append_object(candidates);
            put_text(out, "caller", call->caller);
            put_location(out, "location", ph_call_location(call));
            put_call_counts(out, call, &details[i]);
            put_count(out, "size", call->size);
            put_bool(out, "hot", call->count > summary.hot_threshold);
        }
    }
    ph_call_list_free(&ranked);
    free(details);
    free(caller);
}

bool handle_candidates(request *req, database *db)
{
    return query_run_with_calls(req, db, DEFAULT_ROWS, answer_inline);
}
