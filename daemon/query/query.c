#include "daemon/query/query.h"

#include <stdlib.h>

bool query_read_selection(request *req, ph_selection *selection)
{
    for (size_t i = 0; i < req->parameters.count; i++) {
        const parameter *given = &req->parameters.items[i];
        if (!request_accept(req, given->name, given->value,
                            ph_selection_set(selection, given->name, given->value, req->received)))
            return false;
    }
    must(!selection->failed);
    return true;
}

static bool acquire(query *q, database *db, unsigned options)
{
    request *req = q->req;
    ph_selection selection = ph_selection_of(req->profile);
    view_order order = {&selection, req->seq, options & ALL_EXTRAS};
    view_outcome outcome = query_read_selection(req, &selection)
                               ? view_acquire(&req->service->views, db, order, &q->lease, &req->why)
                               : VIEW_FAILED;
    req->awaited = outcome == VIEW_OCCUPIED ? q->lease.view : NULL;
    ph_selection_clear(&selection);

    bool empty = req->why.code == FAIL_EMPTY_SELECTION || req->why.code == FAIL_UNKNOWN_PROFILE;
    if (!empty || !(options & EVEN_IF_EMPTY))
        return outcome == VIEW_LEASED;
    append_text(q->warnings, req->why.error.message);
    req->why.code = FAIL_NONE;
    q->lease = (lease){.merged = merged_new(), .seq = q->lease.seq};
    return true;
}

bool query_open(query *q, request *req, database *db, size_t default_top, unsigned options)
{
    *q = (query){.req = req, .warnings = must_have(json_object_new_array())};
    uint64_t top = default_top;
    if (!request_number(req, "top", &top) || !acquire(q, db, options)) {
        json_object_put(q->warnings);
        return false;
    }
    q->top = top;
    q->profile = q->lease.merged->profile;
    if (options & WITH_ESTIMATED_CALLS) {
        q->with_calls = *q->profile;
        q->with_calls.estimated_calls = q->lease.merged->estimated_calls;
        q->profile = &q->with_calls;
    }

    q->reply = new_object();
    put_count(q->reply, "seq", q->lease.seq);
    json_object *selection = put_object(q->reply, "selection");
    put_text(selection, "profile", req->profile);
    plan_put(&q->lease.merged->plan, selection);
    put_count(selection, "left_out_samples", q->lease.merged->left_out);
    put_value(q->reply, "warnings", q->warnings);
    if (q->profile->saturated)
        append_text(q->warnings, "some counts saturate at 18446744073709551615");
    return true;
}

void query_close(query *q)
{
    free(q->names_in_use);
    if (q->lease.view)
        view_release(&q->req->service->views, &q->lease);
    else
        merged_free(q->lease.merged);
    if (q->req->why.code)
        json_object_put(q->reply);
    else
        request_reply(q->req, q->reply);
}

static bool run(request *req, database *db, size_t default_top, unsigned options,
                void (*answer)(query *q))
{
    query q;
    if (query_open(&q, req, db, default_top, options)) {
        answer(&q);
        query_close(&q);
    }
    return true;
}

bool query_run(request *req, database *db, size_t default_top, void (*answer)(query *q))
{
    return run(req, db, default_top, 0, answer);
}

bool query_run_with_calls(request *req, database *db, size_t default_top, void (*answer)(query *q))
{
    return run(req, db, default_top, WITH_ESTIMATED_CALLS, answer);
}

bool query_check(query *q, ph_status status)
{
    return succeeded(&q->req->why, status, FAIL_BAD_PARAMETER);
}

bool query_summary(query *q, ph_summary *out)
{
    if (!merged_summary(q->lease.merged, out, &q->req->why))
        return false;
    if (out->wrapped)
        append_text(q->warnings, "the total count is over 64 bits and wraps, as it does in LLVM, "
                                 "so the thresholds mean little");
    return request_number(q->req, "hot_threshold", &out->hot_threshold) &&
           request_number(q->req, "cold_threshold", &out->cold_threshold);
}

void query_start_file(query *q, const char *content_type)
{
    request_describe_stream(q->req, content_type, q->reply);
}

const char *query_require(query *q, const char *name)
{
    const char *value = request_parameter(q->req, name);
    if (!value)
        fail(&q->req->why, FAIL_BAD_PARAMETER, "the parameter '%s' is missing", name);
    return value;
}
