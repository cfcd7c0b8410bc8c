#include "predict/promotion.h"

#include "base/error.h"

#include <stdlib.h>

typedef struct {
    const ph_profile *profile;
    const ph_promotion_rules *rules;
    uint64_t compiled; /* the GUID of the function that the site ends up in */
} promoter;

ph_promotion_rules ph_promotion_rules_for(const ph_summary *summary)
{
    return (ph_promotion_rules){.hot_threshold = summary->hot_threshold,
                                .cold_threshold = summary->cold_threshold,
                                .max_promotions = 3,
                                .loader_percent = 25,
                                .remaining_percent = 30,
                                .total_percent = 5};
}

static bool is_below_percent(uint64_t part, uint64_t percent, uint64_t whole)
{
    return (ph_uint128)part * 100 < (ph_uint128)whole * percent;
}

static int compare_for_loader(const void *left, const void *right, void *unused)
{
    (void)unused;
    const ph_call *a = ((const ph_target *)left)->call;
    const ph_call *b = ((const ph_target *)right)->call;
    int order = ph_compare(b->head_estimate, a->head_estimate);
    return order ? order : ph_compare(a->callee_guid, b->callee_guid);
}

/* What the loader has promoted stays in front. */
static int compare_for_pass(const void *left, const void *right, void *unused)
{
    const ph_target *a = left;
    const ph_target *b = right;
    if ((a->loader == PH_PROMOTED) != (b->loader == PH_PROMOTED))
        return a->loader == PH_PROMOTED ? -1 : 1;
    if (a->loader == PH_PROMOTED || (!a->call->target_count && !b->call->target_count))
        return compare_for_loader(a, b, unused);
    int order = ph_compare(b->call->target_count, a->call->target_count);
    return order ? order : ph_compare(b->call->callee_guid, a->call->callee_guid);
}

static bool is_hot_for_loader(const promoter *p, const ph_target *target)
{
    if (ph_loader_goes_by_priority(p->profile))
        return target->call->head_estimate >= p->rules->hot_threshold;
    return p->rules->symbol_list ? target->total_samples > p->rules->cold_threshold
                                 : target->total_samples >= p->rules->hot_threshold;
}

static ph_promotion_outcome loader_outcome(const promoter *p, const ph_site *site,
                                           const ph_target *target, size_t promoted)
{
    uint64_t estimate = target->call->head_estimate;
    if (!estimate)
        return PH_NO_INSTANCE;
    if (target->call->callee_guid == p->compiled)
        return PH_RECURSIVE;
    if (!is_hot_for_loader(p, target))
        return PH_NOT_HOT;
    if (promoted && ph_loader_goes_by_priority(p->profile) &&
        is_below_percent(estimate, p->rules->loader_percent, site->sum))
        return PH_SMALL_SHARE;
    return promoted < p->rules->max_promotions ? PH_PROMOTED : PH_OVER_LIMIT;
}

/* LLVM stops at the first target that is too small; those after it are no larger, and so get the
 * same outcome here. */
static ph_promotion_outcome pass_outcome(const promoter *p, const ph_site *site, size_t rank,
                                         uint64_t remaining)
{
    uint64_t count = site->targets[rank].call->target_count;
    if (site->targets[rank].loader == PH_PROMOTED)
        return PH_ALREADY_PROMOTED;
    if (!count)
        return PH_NO_TARGET_COUNT;
    if (rank >= p->rules->max_promotions)
        return PH_OVER_LIMIT;
    if (site->pass_sum < p->rules->hot_threshold || site->pass_sum <= p->rules->cold_threshold)
        return PH_SITE_NOT_HOT;
    if (is_below_percent(count, p->rules->total_percent, site->pass_sum))
        return PH_SMALL_SHARE;
    if (is_below_percent(count, p->rules->remaining_percent, remaining))
        return PH_SMALL_SHARE_OF_REST;
    return PH_PROMOTED;
}

static void run_loader(const promoter *p, ph_site *site)
{
    bool has_contexts = p->profile->flags & PH_CONTEXTS;
    for (size_t i = 0; i < site->callees; i++) {
        const ph_call *call = &site->calls[i];
        if (!has_contexts)
            site->sum = ph_count_add(site->sum, call->count);
        /* The function's contexts under itself have been merged into its own record by now. */
        else if (call->callee_guid != p->compiled)
            site->sum = ph_count_add(site->sum, call->head_estimate);
    }
    ph_sort(site->targets, site->callees, sizeof *site->targets, compare_for_loader, NULL);
    size_t promoted = 0;
    for (size_t i = 0; i < site->callees; i++) {
        site->targets[i].loader = loader_outcome(p, site, &site->targets[i], promoted);
        promoted += site->targets[i].loader == PH_PROMOTED;
    }
}

static void run_pass(const promoter *p, ph_site *site)
{
    for (size_t i = 0; i < site->callees; i++) {
        const ph_target *target = &site->targets[i];
        if (target->loader != PH_PROMOTED)
            site->pass_sum = ph_count_add(site->pass_sum, target->call->target_count);
        /* LLVM leaves an inlinee's calls in the sum even when it has promoted them. */
        if (!(p->profile->flags & PH_CONTEXTS))
            site->pass_sum = ph_count_add(site->pass_sum, target->call->head_estimate);
    }
    ph_sort(site->targets, site->callees, sizeof *site->targets, compare_for_pass, NULL);
    uint64_t remaining = site->pass_sum;
    for (size_t i = 0; i < site->callees; i++) {
        ph_target *target = &site->targets[i];
        uint64_t count = target->call->target_count;
        target->pass = pass_outcome(p, site, i, remaining);
        if (target->pass == PH_PROMOTED)
            remaining -= count < remaining ? count : remaining; /* the sum may have saturated */
    }
}

static bool group_by_site(ph_site_list *list)
{
    for (size_t i = 0; i < list->calls.count; i++) {
        const ph_call *call = &list->calls.items[i];
        if ((i == 0 || ph_call_location(call) != ph_call_location(call - 1)) &&
            !PH_PUSH(&list->sites, (ph_site){.calls = call, .totals = &list->totals[i]}))
            return false;
        ph_site *site = &list->sites.items[list->sites.count - 1];
        site->callees++;
        site->count = ph_count_add(site->count, call->count);
    }
    return true;
}

static int compare_locations(const void *left, const void *right, void *unused)
{
    (void)unused;
    const ph_site *a = left;
    const ph_site *b = right;
    return ph_compare(ph_call_location(a->calls), ph_call_location(b->calls));
}

static int compare_busier(const void *left, const void *right, void *unused)
{
    const ph_site *a = left;
    const ph_site *b = right;
    return a->count != b->count ? ph_compare(b->count, a->count) : compare_locations(a, b, unused);
}

static void keep_busiest(ph_site_list *list, size_t top)
{
    if (!top || top >= list->sites.count)
        return;
    PH_SORT(&list->sites, compare_busier, NULL);
    list->sites.count = top;
    PH_SORT(&list->sites, compare_locations, NULL);
}

/* A call that the IR tells of is known to be direct. */
static bool is_indirect(const ph_site *site)
{
    size_t sampled = 0;
    for (size_t i = 0; i < site->callees; i++)
        sampled += !site->calls[i].estimated;
    return sampled > 1;
}

static bool predict_indirect_sites(const promoter *p, ph_site_list *list)
{
    list->targets = calloc(list->calls.count + 1, sizeof *list->targets);
    if (!list->targets)
        return false;
    for (size_t i = 0; i < list->calls.count; i++)
        list->targets[i] =
            (ph_target){.call = &list->calls.items[i], .total_samples = list->totals[i]};
    for (size_t i = 0; i < list->sites.count; i++) {
        ph_site *site = &list->sites.items[i];
        if (is_indirect(site)) {
            site->targets = &list->targets[site->calls - list->calls.items];
            run_loader(p, site);
            run_pass(p, site);
        }
    }
    return true;
}

static uint32_t outermost_name(const ph_profile *profile, const ph_subject *subject)
{
    if (!subject->is_path)
        return subject->name;
    ph_path path = subject->path;
    while (ph_path_has_caller(profile, path))
        path = ph_path_caller(profile, path);
    return ph_path_name(profile, path);
}

ph_status ph_sites_find(const ph_profile *profile, const char *subject, size_t top,
                        const ph_promotion_rules *rules, ph_site_list *out, ph_error *err)
{
    *out = (ph_site_list){0};
    ph_subject caller;
    ph_status status = ph_subject_find(profile, subject, &caller, err);
    if (status != PH_OK)
        return status;

    const promoter p = {profile, rules,
                        profile->names.items[outermost_name(profile, &caller)].guid};
    bool found =
        ph_callees_with_totals(profile, &caller, &out->calls, &out->totals) && group_by_site(out);
    keep_busiest(out, top);
    found = found && predict_indirect_sites(&p, out);
    return found ? PH_OK : ph_fail_memory(err);
}

void ph_site_list_free(ph_site_list *list)
{
    free(list->sites.items);
    free(list->targets);
    free(list->totals);
    ph_call_list_free(&list->calls);
    *list = (ph_site_list){0};
}
