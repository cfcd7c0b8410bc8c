/* with_perf.c: collecting the hardware's branch records, or any recording that perf has made. */
#include "cli/collect/collection.h"
#include "cli/output/message.h"

static bool record(ph_collection *c)
{
    int status;
    bool recorded = ph_perf_record(&c->plan, &status);
    ph_collection_end_recording(c, 0, recorded ? status : 0);
    return recorded;
}

ph_exit ph_collect_with_perf(ph_collection *c, const char *file)
{
    if (!file && !record(c))
        return PH_EXIT_FAILED;
    ph_mappings mappings;
    ph_mappings_init(&mappings, &c->binaries);
    ph_samples samples;
    ph_recording recording = {.name = file ? file : ph_scratch_path(PH_SCRATCH_RECORDING),
                              .mappings = &mappings,
                              .samples = &samples};
    bool was_read =
        ph_samples_open(&samples, &c->binaries, c->plan.wants_stacks) && ph_perf_read(&recording);
    ph_exit status = was_read ? ph_collection_push_recording(c, &recording) : PH_EXIT_FAILED;
    if (!file && status != PH_EXIT_DONE && (samples.seen || !was_read)) {
        c->kept = PH_SCRATCH_RECORDING;
        ph_complain("the recording is kept; push it with --perf-data %s", recording.name);
    }
    ph_samples_clear(&samples);
    ph_mappings_clear(&mappings);
    return status;
}
