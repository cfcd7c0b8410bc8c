/* inline.c: inline candidates or, with `plan`, the pre-inliner's decisions. */
#include "answers/answer.h"
#include "answers/calls.h"
#include "answers/places.h"
#include "answers/transform_options.h"

#include <stdlib.h>

static bool rank(query *q, const char *caller, ph_call_list *out)
{
    if (q->host->rank_candidates)
        return q->host->rank_candidates(q, caller, out);
    return query_check(q, ph_candidates_rank(q->profile, caller, q->top, out, query_error(q)));
}

static void put_candidates(query *q, const char *caller, places *known)
{
    ph_summary summary;
    ph_call_list ranked = {0};
    bool found = rank(q, caller, &ranked) && query_summary(q, &summary);
    for (size_t i = 0; found && known && i < ranked.count; i++)
        places_want(known, ranked.items[i].caller);
    if (found && places_load(q, known)) {
        put_count(q->reply, "hot_threshold", summary.hot_threshold);
        json_object *candidates = put_array(q->reply, "candidates");
        for (size_t i = 0; i < ranked.count; i++) {
            const ph_call *call = &ranked.items[i];
            json_object *out = append_row(q, candidates);
            put_text(out, "caller", call->caller);
            put_place(out, known, call->caller, ph_call_location(call));
            put_call_counts(out, call);
            put_count(out, "size", call->size);
            put_bool(out, "hot", call->count > summary.hot_threshold);
        }
    }
    ph_call_list_free(&ranked);
}

static void put_decision(json_object *out, const ph_preinline_decision *decision,
                         const places *known)
{
    put_text(out, "caller", decision->caller);
    put_place(out, known, decision->caller,
              ph_location_at(decision->offset, decision->discriminator));
    put_text(out, "callee", decision->callee);
    put_count(out, "count", decision->count);
    put_count(out, "size", decision->size);
    put_count(out, "threshold", decision->threshold);
    put_count(out, "budget_left", decision->budget_left);
    put_bool(out, "inline", decision->inlined);
    put_text(out, "reason", ph_preinline_reason_name(decision->reason));
}

static void put_decisions(query *q, const ph_transform_options *options, const char *function,
                          places *known)
{
    ph_summary summary;
    ph_preinline_plan plan = {0};
    bool found = query_summary(q, &summary) &&
                 query_check(q, ph_preinline_plan_compute(q->profile, options, &summary, function,
                                                          q->top, &plan, query_error(q)));
    for (size_t i = 0; found && known && i < plan.count; i++)
        places_want(known, plan.items[i].caller);
    if (found && places_load(q, known)) {
        put_count(q->reply, "cold_threshold", plan.cold_threshold);
        put_count(q->reply, "total_decisions", plan.total_decisions);
        put_count(q->reply, "total_inlined", plan.total_inlined);
        json_object *decisions = put_array(q->reply, "decisions");
        for (size_t i = 0; i < plan.count; i++)
            put_decision(append_row(q, decisions), &plan.items[i], known);
    }
    ph_preinline_plan_free(&plan);
}

static bool check(const parameter_list *given, answer_needs *needs, failure *why)
{
    ph_transform_options options;
    bool read = read_transform_options(given, &options, why);
    needs->estimated_calls = !options.preinline;
    return read;
}

static void run(query *q)
{
    ph_transform_options options;
    if (!read_transform_options(q->parameters, &options, q->why))
        return;
    const char *given = parameter_value(q->parameters, "caller");
    char *caller = NULL;
    if (given)
        caller =
            options.preinline ? query_lookup_function(q, "caller", given) : query_lookup(q, given);
    if (given && !caller)
        return;
    places *known = places_open(q);
    if (options.preinline)
        put_decisions(q, &options, caller, known);
    else
        put_candidates(q, caller, known);
    places_free(known);
    free(caller);
}

const route_answer inline_answer = {run, DEFAULT_ROWS, .check = check};
