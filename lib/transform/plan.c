/* plan.c: the pre-inliner's decisions, and their reasons. */
#include "query/subject.h"
#include "transform/options.h"
#include "transform/preinline.h"

#include <stdlib.h>

const char *ph_preinline_reason_name(size_t reason)
{
    static const char *const names[] = {[PH_PREINLINE_BELOW_THRESHOLD] = "below_threshold",
                                        [PH_PREINLINE_COLD] = "cold",
                                        [PH_PREINLINE_TOO_LARGE] = "too_large",
                                        [PH_PREINLINE_NO_BUDGET] = "no_budget"};
    return reason < PH_LENGTH(names) ? names[reason] : NULL;
}

static ph_status list_decisions(const ph_profile *profile, const ph_transform_options *options,
                                const ph_summary *summary, ph_decision_log log,
                                ph_preinline_plan *out, ph_error *err)
{
    ph_rewriter rewriter = ph_rewriter_start(profile, profile->flags);
    ph_preinline(&rewriter, options, summary, &log);
    ph_profile_free(rewriter.profile);
    *out = (ph_preinline_plan){log.listed.items, log.listed.count, log.decisions, log.inlined,
                               summary->cold_threshold};
    if (!rewriter.failed)
        return PH_OK;
    ph_preinline_plan_free(out);
    return ph_fail_memory(err);
}

ph_status ph_preinline_plan_compute(const ph_profile *profile, const ph_transform_options *options,
                                    const ph_summary *summary, const char *function, size_t top,
                                    ph_preinline_plan *out, ph_error *err)
{
    *out = (ph_preinline_plan){0};
    ph_transform_options steps;
    ph_status status = ph_transform_options_read(options, &steps, err);
    steps.preinline = true;
    if (status == PH_OK)
        status = ph_transform_check(&steps, profile->flags, err);
    if (status != PH_OK)
        return status;

    ph_decision_log log = {.function = PH_NONE, .top = top};
    if (function &&
        (log.function = ph_subject_name(profile, function, strlen(function))) == PH_NONE)
        return ph_fail(err, PH_ENOTFOUND, "no function '%s' in the profile", PH_SHOW(function));
    ph_summary used;
    if (summary)
        used = *summary;
    else if ((status = ph_summary_compute(profile, &used, err)) != PH_OK)
        return status;
    ph_override_thresholds(&used, &steps);
    return list_decisions(profile, &steps, &used, log, out, err);
}

void ph_preinline_plan_free(ph_preinline_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        free(plan->items[i].caller);
        free(plan->items[i].callee);
    }
    free(plan->items);
    *plan = (ph_preinline_plan){0};
}
