#include "transform/pipeline.h"

#include "base/options.h"
#include "transform/options.h"
#include "transform/preinline.h"
#include "transform/steps.h"

#include <assert.h>

typedef struct {
    const ph_transform_options *options;
    ph_transformed *result;
    ph_summary summary; /* of the profile before any reduction, if a step needs thresholds */
    ph_status status;
    ph_error *err;
    ph_rewriter rewriter;
} pipeline;

/* Whether a step is to run. If so, it must end with end(). */
static bool begin(pipeline *p, bool wanted, unsigned flags)
{
    if (wanted && p->status == PH_OK)
        p->rewriter = ph_rewriter_start(p->result->profile, flags);
    return wanted && p->status == PH_OK;
}

static void end(pipeline *p)
{
    p->status = ph_rewriter_finish(&p->rewriter, p->result, p->err);
}

static void reduce_contexts(pipeline *p)
{
    const ph_transform_options *options = p->options;
    ph_transformed *result = p->result;
    if (begin(p, options->infer_callers, result->profile->flags)) {
        ph_infer_callers(&p->rewriter);
        end(p);
    }
    bool reduces = options->merge_cold || options->trim_cold;
    if (p->status == PH_OK && (options->preinline || reduces || options->outline_cold))
        p->status = ph_summary_compute(result->profile, &p->summary, p->err);
    ph_override_thresholds(&p->summary, options);

    if (begin(p, options->preinline, result->profile->flags | PH_PREINLINED)) {
        uint64_t before =
            ph_profile_samples(result->profile) - ph_profile_left_out(result->profile);
        ph_preinline(&p->rewriter, options, &p->summary, NULL);
        end(p);
        uint64_t after =
            ph_count_add(ph_profile_samples(result->profile), result->report.left_out_samples);
        result->report.lost_recursive_samples = ph_count_less(before, after);
    }
    if (begin(p, reduces, result->profile->flags)) {
        size_t records = result->profile->records;
        uint64_t samples = ph_profile_samples(result->profile);
        ph_reduce_cold_contexts(&p->rewriter, options, p->summary.cold_threshold);
        end(p);
        if (p->status == PH_OK && options->trim_cold)
            ph_transformed_note_dropped(result, records, samples);
    }
}

static void change_layout(pipeline *p)
{
    const ph_transform_options *options = p->options;
    unsigned flags = p->result->profile->flags;
    unsigned without_contexts = flags & ~(unsigned)PH_CONTEXTS;
    bool has_line_contexts = (flags & PH_KIND_FLAGS) == PH_CONTEXTS;
    if (begin(p, options->keep_calls && has_line_contexts && options->layout != PH_LAYOUT_KEEP,
              flags)) {
        ph_keep_calls(&p->rewriter);
        end(p);
    }
    if (begin(p, options->layout == PH_LAYOUT_FLAT, without_contexts)) {
        ph_flatten(&p->rewriter);
        end(p);
    }
    if (begin(p, options->layout == PH_LAYOUT_NESTED && flags & PH_CONTEXTS, without_contexts)) {
        ph_nest(&p->rewriter);
        end(p);
    }
    if (begin(p, options->outline_cold, without_contexts)) {
        ph_outline_cold(&p->rewriter, p->summary.hot_threshold);
        end(p);
    }
}

ph_status ph_transform_run(const ph_profile *source, const ph_transform_options *options,
                           ph_transformed *out, ph_error *err)
{
    assert(options->cold_frames && options->min_budget <= options->max_budget);
    *out = (ph_transformed){
        .profile = source,
        .report = {.size = sizeof out->report,
                   .may_drop_records = options->trim_cold || ph_transform_filters(options),
                   .share_kept = 1}};
    if (!source->records)
        return PH_OK;
    pipeline p = {options, out, .status = ph_transform_check(options, source->flags, err),
                  .err = err};
    reduce_contexts(&p);
    change_layout(&p);
    if (p.status == PH_OK && options->sum_clones)
        p.status = ph_sum_clones(out, err);
    if (p.status == PH_OK && ph_transform_filters(options))
        p.status = ph_filter_records(out, options, err);
    if (p.status == PH_OK && options->raise_missed)
        p.status = ph_raise_missed(out, err);
    out->report.records = out->profile->records;
    return p.status;
}

ph_status ph_profile_transform(const ph_profile *profile, const ph_transform_options *options,
                               ph_profile **out, ph_transform_report *report, ph_error *err)
{
    ph_transform_options steps;
    ph_transformed result = {0};
    ph_status status = ph_transform_options_read(options, &steps, err);
    if (status == PH_OK)
        status = ph_transform_run(profile, &steps, &result, err);
    if (status == PH_OK)
        status = ph_transformed_own(&result, err);
    if (status == PH_OK)
        ph_sized_fill(report, &result.report, sizeof result.report);
    else
        ph_profile_free(result.owned);
    *out = status == PH_OK ? result.owned : NULL;
    return status;
}
