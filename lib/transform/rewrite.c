#include "transform/steps.h"

ph_rewrite_options ph_rewrite_defaults(void)
{
    return (ph_rewrite_options){.preinliner = ph_preinline_defaults(), .cold_frames = 1};
}

static ph_status check_steps(unsigned flags, const ph_rewrite_options *options, ph_error *err)
{
    const char *kind = ph_kind_description(flags);
    const char *needs_contexts = options->infer_callers ? "inferring callers"
                                 : options->preinline   ? "the pre-inliner"
                                 : options->merge_cold  ? "merging cold contexts"
                                 : options->trim_cold   ? "trimming cold contexts"
                                                        : NULL;
    if (needs_contexts && !(flags & PH_CONTEXTS))
        return ph_fail(err, PH_EUNSUPPORTED, "%s needs contexts, but the profile is %s",
                       needs_contexts, kind);
    if (options->infer_callers && flags & PH_PROBES)
        return ph_fail(err, PH_EUNSUPPORTED, "inferring callers needs lines, but the profile is %s",
                       kind);
    if (options->preinline && (options->layout == PH_LAYOUT_FLAT || options->outline_cold))
        return ph_fail(err, PH_EUNSUPPORTED, "%s would undo the pre-inliner's decisions",
                       options->outline_cold ? "outlining" : "the flat layout");
    if (options->outline_cold && options->layout == PH_LAYOUT_FLAT)
        return ph_fail(err, PH_EUNSUPPORTED, "the flat layout has no inlinees to outline");
    if (options->outline_cold && flags & PH_CONTEXTS && options->layout == PH_LAYOUT_KEEP)
        return ph_fail(err, PH_EUNSUPPORTED,
                       "outlining needs inlinees, but the profile has contexts: ask for the nested "
                       "layout too, or for the pre-inliner");
    return PH_OK;
}

void ph_note_dropped(ph_rewritten *result, size_t records, uint64_t samples)
{
    result->dropped += ph_count_less(records, result->profile->records);
    if (samples)
        result->share_kept *= (double)ph_profile_samples(result->profile) / (double)samples;
}

typedef struct {
    const ph_profile *current;
    ph_rewritten *out;
    ph_status status;
    ph_error *err;
    ph_draft draft;
} pipeline;

static bool begin(pipeline *p, bool wanted, unsigned flags)
{
    if (wanted && p->status == PH_OK)
        p->draft = ph_draft_start(p->current, flags);
    return wanted && p->status == PH_OK;
}

static void end(pipeline *p)
{
    p->status = ph_draft_finish(&p->draft, &p->out->profile, &p->out->left_out, p->err);
    if (p->status == PH_OK)
        p->current = p->out->profile;
}

ph_status ph_rewrite(const ph_profile *source, const ph_rewrite_options *options, ph_rewritten *out,
                     ph_error *err)
{
    *out = (ph_rewritten){.share_kept = 1};
    if (!source->records)
        return PH_OK;
    pipeline p = {source, out, check_steps(source->flags, options, err), err, {0}};
    if (begin(&p, options->infer_callers, source->flags)) {
        ph_infer_callers(&p.draft);
        end(&p);
    }

    bool reduces = options->merge_cold || options->trim_cold;
    ph_summary summary = {0};
    if (p.status == PH_OK && (options->preinline || reduces || options->outline_cold))
        p.status = ph_summary_compute(p.current, &summary, err);
    const ph_thresholds *given = &options->thresholds;
    summary.hot_threshold = given->has_hot ? given->hot : summary.hot_threshold;
    summary.cold_threshold = given->has_cold ? given->cold : summary.cold_threshold;

    if (begin(&p, options->preinline, p.current->flags | PH_PREINLINED)) {
        uint64_t samples = ph_profile_samples(p.current) - ph_profile_left_out(p.current);
        ph_preinline(&p.draft, &options->preinliner, &summary, NULL);
        end(&p);
        out->lost =
            ph_count_less(samples, ph_count_add(ph_profile_samples(p.current), out->left_out));
    }
    if (begin(&p, reduces, p.current->flags)) {
        size_t records = p.current->records;
        uint64_t samples = ph_profile_samples(p.current);
        ph_reduce_cold_contexts(&p.draft, options, summary.cold_threshold);
        end(&p);
        if (p.status == PH_OK && options->trim_cold)
            ph_note_dropped(out, records, samples);
    }
    bool has_line_contexts = (source->flags & PH_KIND_FLAGS) == PH_CONTEXTS;
    if (begin(&p, options->keep_calls && has_line_contexts && options->layout != PH_LAYOUT_KEEP,
              p.current->flags)) {
        ph_keep_calls(&p.draft);
        end(&p);
    }
    unsigned without_contexts = p.current->flags & ~(unsigned)PH_CONTEXTS;
    if (begin(&p, options->layout == PH_LAYOUT_FLAT, without_contexts)) {
        ph_flatten(&p.draft);
        end(&p);
    }
    if (begin(&p, options->layout == PH_LAYOUT_NESTED && source->flags & PH_CONTEXTS,
              without_contexts)) {
        ph_nest(&p.draft);
        end(&p);
    }
    if (begin(&p, options->outline_cold, without_contexts)) {
        ph_outline_cold(&p.draft, summary.hot_threshold);
        end(&p);
    }
    if (p.status == PH_OK && ph_rewrite_filters(options))
        p.status = ph_filter_records(source, options, out, err);
    return p.status;
}

ph_status ph_rewrite_plan(const ph_profile *source, const ph_rewrite_options *options,
                          const ph_summary *summary, ph_inline_plan *plan, ph_error *err)
{
    ph_rewritten unused = {0};
    pipeline p = {source, &unused, check_steps(source->flags, options, err), err, {0}};
    if (begin(&p, true, source->flags)) {
        ph_preinline(&p.draft, &options->preinliner, summary, plan);
        end(&p);
    }
    ph_profile_free(unused.profile);
    return p.status;
}
