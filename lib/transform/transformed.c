#include "transform/transformed.h"

#include "base/error.h"
#include "model/merge.h"

#include <assert.h>

ph_status ph_transformed_own(ph_transformed *result, ph_error *err)
{
    assert(!result->owned || result->owned == result->profile);
    if (!result->owned && !(result->owned = ph_profile_copy(result->profile)))
        return ph_fail_memory(err);
    result->profile = result->owned;
    return PH_OK;
}

void ph_transformed_note_dropped(ph_transformed *result, size_t records, uint64_t samples)
{
    ph_transform_report *report = &result->report;
    report->records = result->profile->records;
    report->dropped_records += ph_count_less(records, report->records);
    if (samples)
        report->share_kept *= (double)ph_profile_samples(result->profile) / (double)samples;
}
