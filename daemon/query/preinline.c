/* preinline.c: what the pre-inliner decides, and why. */
#include "daemon/query/handlers.h"
#include "daemon/query/lookup.h"
#include "daemon/query/rewriting.h"

static void put_decisions(query *q, const ph_inline_plan *decided)
{
    static const char *const reasons[] = {[PH_INLINED] = "below_threshold",
                                          [PH_TOO_COLD] = "cold",
                                          [PH_TOO_LARGE] = "too_large",
                                          [PH_NO_BUDGET] = "no_budget"};
    put_count(q->reply, "total_decisions", decided->decisions);
    put_count(q->reply, "total_inlined", decided->inlined);
    json_object *decisions = put_array(q->reply, "decisions");
    for (size_t i = 0; i < decided->listed.count; i++) {
        const ph_decision *decision = &decided->listed.items[i];
        json_object *out = append_object(decisions);
        put_text(out, "caller", decision->caller);
        put_location(out, "location", decision->site);
        put_name(out, "callee", &q->profile->names.items[decision->callee]);
        put_count(out, "count", decision->count);
        put_count(out, "size", decision->size);
        put_count(out, "threshold", decision->threshold);
        put_count(out, "budget_left", decision->budget_left);
        put_bool(out, "inline", decision->verdict == PH_INLINED);
        put_text(out, "reason", reasons[decision->verdict]);
    }
}

static void answer_plan(query *q, const ph_rewrite_options *options)
{
    ph_inline_plan decided = {.function = PH_NONE, .top = q->top};
    ph_summary summary;
    if (!lookup_function_parameter(q, "caller", &decided.function) || !query_summary(q, &summary))
        return;
    put_count(q->reply, "cold_threshold", summary.cold_threshold);
    if (query_check(q, ph_rewrite_plan(q->profile, options, &summary, &decided, query_error(q))))
        put_decisions(q, &decided);
    ph_inline_plan_clear(&decided);
}

bool handle_inline(request *req, database *db)
{
    ph_rewrite_options options;
    query q;
    if (!read_rewrite_options(req, &options))
        return true;
    if (!options.preinline)
        return handle_candidates(req, db);
    if (query_open(&q, req, db, DEFAULT_ROWS, 0)) {
        answer_plan(&q, &options);
        query_close(&q);
    }
    return true;
}
