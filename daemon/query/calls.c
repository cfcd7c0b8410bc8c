/* calls.c: who calls whom: inline candidates, and one function's callees. */
#include "daemon/query/handlers.h"
#include "daemon/query/lookup.h"

#include <stdlib.h>

static ph_location location_of(const ph_call *call)
{
    return ph_location_at(call->offset, call->discriminator);
}

static void put_counts(json_object *out, const ph_call *call)
{
    put_text(out, "callee", call->callee);
    put_count(out, "count", call->count);
    put_count(out, "head_estimate", call->head_estimate);
    put_count(out, "target_count", call->target_count);
    put_bool(out, "inlined", call->inlined);
}

static bool rank(query *q, const char *caller, ph_call_list *out)
{
    uv_thread_t thread;
    bool summarising = merged_start_summary(q->lease.merged, &thread);
    ph_status status = ph_candidates_rank(q->profile, caller, q->top, out, query_error(q));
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
    if ((caller || !given) && rank(q, caller, &ranked) && query_summary(q, &summary)) {
        put_count(q->reply, "hot_threshold", summary.hot_threshold);
        json_object *candidates = put_array(q->reply, "candidates");
        for (size_t i = 0; i < ranked.count; i++) {
            const ph_call *call = &ranked.items[i];
            json_object *out = append_object(candidates);
            put_text(out, "caller", call->caller);
            put_location(out, "location", location_of(call));
            put_counts(out, call);
            put_count(out, "size", call->size);
            put_bool(out, "hot", call->count > summary.hot_threshold);
        }
    }
    ph_call_list_free(&ranked);
    free(caller);
}

bool handle_candidates(request *req, database *db)
{
    return query_run(req, db, DEFAULT_ROWS, answer_inline);
}

typedef struct {
    const ph_call *calls;
    size_t callees;
    uint64_t count;
} call_site;

typedef PH_ARRAY(call_site) call_sites;

static int compare_locations(const void *left, const void *right, void *unused)
{
    (void)unused;
    const call_site *a = left;
    const call_site *b = right;
    return ph_compare(location_of(a->calls), location_of(b->calls));
}

static int compare_busier(const void *left, const void *right, void *unused)
{
    const call_site *a = left;
    const call_site *b = right;
    return a->count != b->count ? ph_compare(b->count, a->count) : compare_locations(a, b, unused);
}

static call_sites busiest_sites(const ph_call_list *calls, size_t top)
{
    call_sites sites = {0};
    for (size_t i = 0; i < calls->count; i++) {
        const ph_call *call = &calls->items[i];
        if (i == 0 || location_of(call) != location_of(call - 1))
            must(PH_PUSH(&sites, (call_site){.calls = call}));
        call_site *site = &sites.items[sites.count - 1];
        site->callees++;
        site->count = ph_count_add(site->count, call->count);
    }
    if (top && top < sites.count) {
        PH_SORT(&sites, compare_busier, NULL);
        sites.count = top;
        PH_SORT(&sites, compare_locations, NULL);
    }
    return sites;
}

static void append_site(json_object *sites, const call_site *site)
{
    json_object *out = append_object(sites);
    put_location(out, "location", location_of(site->calls));
    put_count(out, "count", site->count);
    put_bool(out, "indirect", site->callees > 1);
    json_object *callees = put_array(out, "callees");
    for (size_t i = 0; i < site->callees; i++) {
        json_object *callee = append_object(callees);
        put_counts(callee, &site->calls[i]);
        put_guid(callee, "guid", site->calls[i].callee_guid);
        put_share(callee, "share", site->calls[i].count, site->count);
    }
}

static void answer_callees(query *q)
{
    const char *given = query_require(q, "function");
    char *subject = given ? lookup_subject(q, given) : NULL;
    ph_call_list calls = {0};
    if (subject && query_check(q, ph_callees_find(q->profile, subject, &calls, query_error(q)))) {
        put_text(q->reply, "function", calls.count ? calls.items[0].caller : subject);
        json_object *out = put_array(q->reply, "sites");
        call_sites sites = busiest_sites(&calls, q->top);
        for (size_t i = 0; i < sites.count; i++)
            append_site(out, &sites.items[i]);
        free(sites.items);
    }
    ph_call_list_free(&calls);
    free(subject);
}

bool handle_callees(request *req, database *db)
{
    return query_run(req, db, ALL_ROWS, answer_callees);
}
