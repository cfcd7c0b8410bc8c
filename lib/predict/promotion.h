/* promotion.h: a function's call sites, and which targets of the indirect ones LLVM would turn
 * into direct calls. docs/reference/promotion-and-imports.md has the rules, and what they take for
 * granted. */
#ifndef PH_PREDICT_PROMOTION_H
#define PH_PREDICT_PROMOTION_H

#include "query/candidates.h"

typedef struct {
    uint64_t hot_threshold;
    uint64_t cold_threshold;
    uint64_t max_promotions;    /* at one site, by the loader and the pass together */
    uint64_t loader_percent;    /* of the sum, for the priority inliner's second target and later */
    uint64_t remaining_percent; /* of what the pass has not yet promoted */
    uint64_t total_percent;     /* of the pass's sum */
    bool symbol_list;           /* the compiler gets one, and so inlines whatever is not cold */
} ph_promotion_rules;

/* LLVM's defaults. */
ph_promotion_rules ph_promotion_rules_for(const ph_summary *summary);

/* Whether the sample loader takes its priority inliner, which goes by head estimates and not by
 * totals. */
static inline bool ph_loader_goes_by_priority(const ph_profile *profile)
{
    return profile->flags & (PH_CONTEXTS | PH_PROBES | PH_PREINLINED);
}

typedef enum {
    PH_PROMOTED,
    PH_ALREADY_PROMOTED,
    PH_NO_INSTANCE,
    PH_NO_TARGET_COUNT,
    PH_NOT_HOT,
    PH_SITE_NOT_HOT,
    PH_SMALL_SHARE,
    PH_SMALL_SHARE_OF_REST,
    PH_RECURSIVE,
    PH_OVER_LIMIT
} ph_promotion_outcome;

typedef struct {
    const ph_call *call;
    uint64_t total_samples; /* of its inlinees or child contexts */
    ph_promotion_outcome loader;
    ph_promotion_outcome pass;
} ph_target;

typedef struct {
    const ph_call *calls;   /* larger count first */
    const uint64_t *totals; /* by call, of its inlinees or child contexts */
    size_t callees;
    uint64_t count;
    /* One for each callee: the promoted ones in the order of their promotion, then the rest by
     * target count and estimate. NULL, and the sums 0, unless the site is indirect. */
    ph_target *targets;
    uint64_t sum;      /* that the loader measures shares against */
    uint64_t pass_sum; /* likewise for the later pass */
} ph_site;

typedef struct {
    PH_ARRAY(ph_site) sites; /* by location */
    ph_call_list calls;
    uint64_t *totals;
    ph_target *targets;
} ph_site_list;

/* Lists the `top` busiest sites of a subject, or all if that is 0. Fails as ph_callees_find()
 * does. Either way the caller ends with ph_site_list_free(). */
ph_status ph_sites_find(const ph_profile *profile, const char *subject, size_t top,
                        const ph_promotion_rules *rules, ph_site_list *out, ph_error *err);
void ph_site_list_free(ph_site_list *list);

#endif
