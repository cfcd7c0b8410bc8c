#include "transform/options.h"

#include "base/error.h"
#include "base/options.h"
#include "model/profile.h"

const char *ph_layout_name(size_t layout)
{
    static const char *const names[] = {
        [PH_LAYOUT_KEEP] = "keep", [PH_LAYOUT_FLAT] = "flat", [PH_LAYOUT_NESTED] = "nested"};
    return layout < PH_LENGTH(names) ? names[layout] : NULL;
}

ph_transform_options ph_transform_defaults(void)
{
    return (ph_transform_options){.size = sizeof(ph_transform_options),
                                  .cold_frames = 1,
                                  .size_threshold = 1500,
                                  .growth = 12,
                                  .min_budget = 100,
                                  .max_budget = 50000};
}

void ph_transform_options_init(ph_transform_options *options, size_t size)
{
    const ph_transform_options defaults = ph_transform_defaults();
    options->size = size;
    ph_sized_fill(options, &defaults, sizeof defaults);
}

ph_status ph_transform_options_read(const ph_transform_options *given, ph_transform_options *out,
                                    ph_error *err)
{
    *out = ph_transform_defaults();
    ph_status status = ph_options_overlay(out, sizeof *out, given, "ph_transform_options", err);
    if (status != PH_OK)
        return status;
    if (!ph_layout_name(out->layout))
        return ph_fail(err, PH_EUNSUPPORTED, "unknown layout %d", (int)out->layout);
    if (!out->cold_frames)
        return ph_fail(err, PH_EUNSUPPORTED, "cold_frames must be at least 1");
    if ((out->size_threshold | out->growth | out->min_budget | out->max_budget) > UINT32_MAX)
        return ph_fail(err, PH_EUNSUPPORTED,
                       "size_threshold, growth, min_budget and max_budget must be below 2^32");
    if (out->min_budget > out->max_budget)
        return ph_fail(err, PH_EUNSUPPORTED, "max_budget must be at least min_budget");
    return PH_OK;
}

ph_status ph_transform_check(const ph_transform_options *options, unsigned flags, ph_error *err)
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
    bool keeps_contexts = flags & PH_CONTEXTS && options->layout == PH_LAYOUT_KEEP;
    if (options->sum_clones && (keeps_contexts || flags & PH_PROBES))
        return ph_fail(err, PH_EUNSUPPORTED,
                       "summing clones needs lines without contexts, but the profile is %s", kind);
    return PH_OK;
}

void ph_override_thresholds(ph_summary *summary, const ph_transform_options *options)
{
    if (options->has_hot_threshold)
        summary->hot_threshold = options->hot_threshold;
    if (options->has_cold_threshold)
        summary->cold_threshold = options->cold_threshold;
}
