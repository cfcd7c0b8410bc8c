#include "transform/rewrite.h"

#include "export/fit.h"
#include "query/subject.h"
#include "transform/options.h"
#include "transform/pipeline.h"
#include "transform/steps.h"

#include <stdlib.h>

ph_rewrite_options ph_rewrite_defaults(void)
{
    ph_transform_options d = ph_transform_defaults();
    return (ph_rewrite_options){
        .preinliner = {d.size_threshold, d.growth, d.min_budget, d.max_budget},
        .cold_frames = d.cold_frames};
}

static ph_transform_options steps_of(const ph_rewrite_options *o)
{
    return (ph_transform_options){sizeof(ph_transform_options),
                                  o->infer_callers,
                                  o->preinline,
                                  o->merge_cold,
                                  o->trim_cold,
                                  o->keep_calls,
                                  o->layout,
                                  o->outline_cold,
                                  false,
                                  o->function,
                                  o->no_function,
                                  false,
                                  o->thresholds.has_hot,
                                  o->thresholds.has_cold,
                                  o->thresholds.hot,
                                  o->thresholds.cold,
                                  o->cold_frames,
                                  o->preinliner.size_threshold,
                                  o->preinliner.growth,
                                  o->preinliner.min_budget,
                                  o->preinliner.max_budget};
}

static ph_transformed resume(const ph_profile *source, const ph_rewritten *r)
{
    return (ph_transformed){r->profile ? r->profile : source,
                            r->profile,
                            {.filtered_hashes = r->filtered_hashes,
                             .dropped_records = r->dropped,
                             .share_kept = r->share_kept,
                             .left_out_samples = r->left_out,
                             .lost_recursive_samples = r->lost,
                             .count_factor = r->raised_by}};
}

static ph_status keep(ph_status status, const ph_transformed *t, ph_rewritten *out)
{
    const ph_transform_report *r = &t->report;
    *out = (ph_rewritten){t->owned,       r->left_out_samples, r->lost_recursive_samples,
                          r->share_kept,  r->dropped_records,  r->filtered_hashes,
                          r->count_factor};
    return status;
}

ph_status ph_rewrite(const ph_profile *source, const ph_rewrite_options *options, ph_rewritten *out,
                     ph_error *err)
{
    ph_transform_options steps = steps_of(options);
    ph_transformed t;
    return keep(ph_transform_run(source, &steps, &t, err), &t, out);
}

ph_status ph_rewrite_raise_missed(const ph_profile *source, ph_rewritten *result, ph_error *err)
{
    ph_transformed t = resume(source, result);
    return keep(ph_raise_missed(&t, err), &t, result);
}

ph_status ph_rewrite_fit(const ph_profile *source, ph_format format, unsigned write_options,
                         uint64_t max_size, ph_rewritten *result, ph_error *err)
{
    ph_transformed t = resume(source, result);
    return keep(ph_fit_to_size(&t, format, write_options, max_size, err), &t, result);
}

ph_status ph_rewrite_plan(const ph_profile *source, const ph_rewrite_options *options,
                          const ph_summary *summary, ph_inline_plan *plan, ph_error *err)
{
    ph_transform_options steps = steps_of(options);
    char *function =
        plan->function == PH_NONE ? NULL : ph_name_text(&source->names.items[plan->function]);
    if (plan->function != PH_NONE && !function)
        return ph_fail_memory(err);
    ph_preinline_plan found;
    ph_status status =
        ph_preinline_plan_compute(source, &steps, summary, function, plan->top, &found, err);
    if (!PH_RESERVE(&plan->listed, found.count))
        status = ph_fail_memory(err);
    for (size_t i = 0; status == PH_OK && i < found.count; i++) {
        ph_preinline_decision *d = &found.items[i];
        plan->listed.items[plan->listed.count++] =
            (ph_decision){d->caller,
                          ph_location_at(d->offset, d->discriminator),
                          ph_names_find_guid(&source->names, d->callee_guid),
                          d->count,
                          d->size,
                          d->threshold,
                          d->budget_left,
                          (ph_verdict)d->reason};
        d->caller = NULL;
    }
    plan->decisions = found.total_decisions;
    plan->inlined = found.total_inlined;
    ph_preinline_plan_free(&found);
    free(function);
    return status;
}

void ph_inline_plan_clear(ph_inline_plan *plan)
{
    for (size_t i = 0; i < plan->listed.count; i++)
        free(plan->listed.items[i].caller);
    free(plan->listed.items);
}
