#include "daemon/query/query.h"

#include "daemon/query/demangled.h"

#include <stdlib.h>

#define BASE_PREFIX "base_"

/* From the parameters whose names start with the prefix. */
static bool read_selection(request *req, const char *prefix, ph_selection *selection)
{
    size_t length = strlen(prefix);
    for (size_t i = 0; i < req->parameters.count; i++) {
        const parameter *given = &req->parameters.items[i];
        if (strncmp(given->name, prefix, length) == 0 &&
            !request_accept(
                req, given->name, given->value,
                ph_selection_set(selection, given->name + length, given->value, req->received)))
            return false;
    }
    must(!selection->failed);
    return true;
}

bool query_read_selection(request *req, ph_selection *selection)
{
    return read_selection(req, "", selection);
}

static bool take_lease(request *req, database *db, const ph_selection *selection, unsigned extras,
                       lease *out)
{
    view_order order = {selection, req->seq, extras};
    view_outcome outcome = view_acquire(&req->service->views, db, order, out, &req->why);
    req->awaited = outcome == VIEW_OCCUPIED ? out->view : NULL;
    return outcome == VIEW_LEASED;
}

static bool acquire(query *q, database *db, unsigned options)
{
    request *req = q->req;
    ph_selection selection = ph_selection_of(req->profile);
    bool leased = query_read_selection(req, &selection) &&
                  take_lease(req, db, &selection, options & ALL_EXTRAS, &q->lease);
    ph_selection_clear(&selection);

    bool empty = req->why.code == FAIL_EMPTY_SELECTION || req->why.code == FAIL_UNKNOWN_PROFILE;
    if (!empty || !(options & EVEN_IF_EMPTY))
        return leased;
    append_text(q->warnings, req->why.error.message);
    req->why.code = FAIL_NONE;
    q->lease = (lease){.merged = merged_new(), .seq = q->lease.seq};
    return true;
}

static void describe(json_object *selection, const char *profile, const merged *samples)
{
    put_text(selection, "profile", profile);
    plan_put(&samples->plan, selection);
    put_count(selection, "left_out_samples", samples->left_out);
}

bool query_open(query *q, request *req, database *db, size_t default_top, unsigned options)
{
    *q = (query){.req = req, .warnings = must_have(json_object_new_array())};
    static const char *const lookups[] = {"exact", "suggest", "complete", NULL};
    size_t lookup = LOOKUP_EXACT;
    uint64_t top = default_top;
    if (!request_number(req, "top", &top) || !request_switch(req, "demangle", &q->demangles) ||
        !request_choice(req, "lookup", lookups, &lookup) || !acquire(q, db, options)) {
        json_object_put(q->warnings);
        return false;
    }
    q->top = top;
    q->lookup = (lookup_mode)lookup;
    q->profile = q->lease.merged->profile;
    if (options & WITH_ESTIMATED_CALLS) {
        q->with_calls = *q->profile;
        q->with_calls.estimated_calls = q->lease.merged->estimated_calls;
        q->profile = &q->with_calls;
    }

    q->reply = new_object();
    put_count(q->reply, "seq", q->lease.seq);
    describe(put_object(q->reply, "selection"), req->profile, q->lease.merged);
    put_value(q->reply, "warnings", q->warnings);
    plan_warn(&q->lease.merged->plan, q->warnings);
    if (q->profile->saturated)
        append_text(q->warnings, "some counts saturate at 18446744073709551615");
    return true;
}

static bool read_base(request *req, ph_selection *out)
{
    const char *profile = request_parameter(req, BASE_PREFIX "profile");
    *out = ph_selection_of(profile ? profile : req->profile);
    bool given = false;
    for (size_t i = 0; i < req->parameters.count; i++)
        given |= strncmp(req->parameters.items[i].name, BASE_PREFIX, strlen(BASE_PREFIX)) == 0;
    if (!given)
        return fail(&req->why, FAIL_BAD_PARAMETER,
                    "the base is missing: give a parameter such as base_build, or POST a file");
    return request_label(req, BASE_PREFIX "profile", out->profile) &&
           read_selection(req, BASE_PREFIX, out);
}

/* Should both be one view, the first lease has brought it up to the request's seq. So the second
 * does not refresh it, which would make a copy. */
static bool acquire_base(query *q, database *db, const ph_selection *selection)
{
    request *req = q->req;
    lease base;
    if (!take_lease(req, db, selection, 0, &base)) {
        ph_error cause = req->why.error;
        if (req->why.code)
            ph_error_set(&req->why.error, "the base: %s", cause.message);
        return false;
    }
    q->base = base;
    describe(put_object(q->reply, "base_selection"), selection->profile, base.merged);
    plan_warn(&base.merged->plan, q->warnings);
    if (base.seq < q->lease.seq)
        json_object_set_uint64(json_object_object_get(q->reply, "seq"), base.seq);
    return true;
}

bool query_open_with_base(query *q, request *req, database *db, size_t default_top)
{
    ph_selection base;
    bool opened = read_base(req, &base) && query_open(q, req, db, default_top, 0);
    if (opened && !acquire_base(q, db, &base)) {
        query_close(q);
        opened = false;
    }
    ph_selection_clear(&base);
    return opened;
}

void query_close(query *q)
{
    if (q->base.view)
        view_release(&q->req->service->views, &q->base);
    if (q->lease.view)
        view_release(&q->req->service->views, &q->lease);
    else
        merged_free(q->lease.merged);
    if (q->req->why.code || q->req->awaited) {
        json_object_put(q->reply);
        return;
    }
    if (q->demangles)
        put_demangled(q->reply);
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
