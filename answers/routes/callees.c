/* callees.c: one function's call sites, and what becomes of the indirect ones. */
#include "answers/answer.h"
#include "answers/calls.h"
#include "answers/places.h"
#include "predict/promotion.h"

#include <stdlib.h>

static bool read_rules(query *q, ph_promotion_rules *rules)
{
    ph_summary summary;
    if (!query_summary(q, &summary))
        return false;
    *rules = ph_promotion_rules_for(&summary);
    rules->max_promotions =
        parameter_number(q->parameters, "max_promotions", rules->max_promotions);
    rules->loader_percent =
        parameter_number(q->parameters, "loader_percent", rules->loader_percent);
    rules->remaining_percent =
        parameter_number(q->parameters, "remaining_percent", rules->remaining_percent);
    rules->total_percent = parameter_number(q->parameters, "total_percent", rules->total_percent);
    rules->symbol_list = parameter_switch(q->parameters, "symbol_list");
    return true;
}

static void append_target(json_object *targets, const ph_target *target)
{
    static const char *const outcomes[] = {
        [PH_PROMOTED] = "promoted",       [PH_ALREADY_PROMOTED] = "already_promoted",
        [PH_NO_INSTANCE] = "no_instance", [PH_NO_TARGET_COUNT] = "no_target_count",
        [PH_NOT_HOT] = "not_hot",         [PH_SITE_NOT_HOT] = "site_not_hot",
        [PH_SMALL_SHARE] = "small_share", [PH_SMALL_SHARE_OF_REST] = "small_share_of_rest",
        [PH_RECURSIVE] = "recursive",     [PH_OVER_LIMIT] = "over_limit"};
    json_object *out = append_object(targets);
    put_text(out, "callee", target->call->callee);
    put_guid(out, "guid", target->call->callee_guid);
    put_count(out, "head_estimate", target->call->head_estimate);
    put_count(out, "total_samples", target->total_samples);
    put_count(out, "target_count", target->call->target_count);
    put_text(out, "loader", outcomes[target->loader]);
    put_text(out, "pass", outcomes[target->pass]);
}

static void put_promotion(json_object *out, const ph_site *site)
{
    if (!site->targets) {
        put_value(out, "promotion", NULL);
        return;
    }
    json_object *promotion = put_object(out, "promotion");
    put_count(promotion, "sum", site->sum);
    put_count(promotion, "pass_sum", site->pass_sum);
    json_object *targets = put_array(promotion, "targets");
    for (size_t i = 0; i < site->callees; i++)
        append_target(targets, &site->targets[i]);
}

static void put_site(json_object *out, const ph_site *site, const places *known,
                     const char *function)
{
    put_place(out, known, function, ph_call_location(site->calls));
    put_count(out, "count", site->count);
    put_bool(out, "indirect", site->targets != NULL);
    json_object *callees = put_array(out, "callees");
    for (size_t i = 0; i < site->callees; i++) {
        json_object *callee = append_object(callees);
        put_call_counts(callee, &site->calls[i]);
        put_guid(callee, "guid", site->calls[i].callee_guid);
        put_share(callee, "share", site->calls[i].count, site->count);
    }
    put_promotion(out, site);
}

static void run(query *q)
{
    const char *given = parameter_value(q->parameters, "function");
    ph_promotion_rules rules;
    char *subject = read_rules(q, &rules) ? query_lookup(q, given) : NULL;
    ph_site_list found = {0};
    places *known = subject ? places_open(q) : NULL;
    places_want(known, subject);
    if (subject && places_load(q, known) &&
        query_check(q,
                    ph_sites_find(q->profile, subject, q->top, &rules, &found, query_error(q)))) {
        put_text(q->reply, "function", found.calls.count ? found.calls.items[0].caller : subject);
        put_count(q->reply, "hot_threshold", rules.hot_threshold);
        put_count(q->reply, "cold_threshold", rules.cold_threshold);
        put_text(q->reply, "inliner",
                 ph_loader_goes_by_priority(q->profile) ? "priority" : "default");
        json_object *sites = put_array(q->reply, "sites");
        for (size_t i = 0; i < found.sites.count; i++)
            put_site(append_row(q, sites), &found.sites.items[i], known, subject);
    }
    places_free(known);
    ph_site_list_free(&found);
    free(subject);
}

const route_answer callees_answer = {.run = run, .needs = {.estimated_calls = true}};
