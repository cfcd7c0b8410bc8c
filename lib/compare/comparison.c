/* comparison.c: the overlap and the changes of two profiles, from one pairing. */
#include "base/error.h"
#include "base/options.h"
#include "compare/changes.h"
#include "compare/overlap.h"

#include <profhub/query.h>

static ph_status find_hot_thresholds(const ph_pairing *pairing, uint64_t out[PH_SIDES],
                                     ph_error *err)
{
    for (size_t side = 0; side < PH_SIDES; side++) {
        ph_summary summary;
        ph_status status = ph_summary_compute(pairing->profiles[side], &summary, err);
        if (status != PH_OK)
            return status;
        out[side] = summary.hot_threshold;
    }
    return PH_OK;
}

static ph_status compare(const ph_pairing *pairing, const ph_compare_options *options,
                         ph_comparison *out, ph_error *err)
{
    uint64_t own[PH_SIDES];
    ph_status status = options->hot_thresholds ? PH_OK : find_hot_thresholds(pairing, own, err);
    if (status != PH_OK)
        return status;
    out->overlap =
        ph_overlap_measure(pairing, options->hot_thresholds ? options->hot_thresholds : own);
    bool listed = ph_function_changes(pairing, options->top, &out->functions) &&
                  ph_candidate_changes(pairing, options->top, &out->candidates);
    return listed ? PH_OK : ph_fail_memory(err);
}

ph_status ph_comparison_compute(const ph_profile *base, const ph_profile *newer,
                                const ph_compare_options *options, ph_comparison *out,
                                ph_error *err)
{
    *out = (ph_comparison){0};
    ph_compare_options wanted;
    ph_status status = PH_OPTIONS_READ(ph_compare_options, &wanted, options, err);
    if (status != PH_OK)
        return status;
    ph_pairing pairing;
    status = ph_pairing_init(&pairing, base, newer, err);
    if (status == PH_OK)
        status = compare(&pairing, &wanted, out, err);
    ph_pairing_clear(&pairing);
    return status;
}

void ph_comparison_free(ph_comparison *comparison)
{
    ph_change_list_free(&comparison->functions);
    ph_change_list_free(&comparison->candidates);
    *comparison = (ph_comparison){0};
}
