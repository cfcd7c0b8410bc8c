/* with_perf.c: collecting the hardware's branch records or a timer's samples. */
#include "cli/collect/collection.h"
#include "cli/collect/fragment.h"
#include "cli/output/message.h"
#include "common/memory.h"

#include <stdlib.h>

static bool record(ph_collection *c)
{
    bool recorded =
        (c->plan.event.has_branches || ph_collection_can_do_without_branches(c, "the timer")) &&
        ph_perf_record(&c->plan, &c->command_failed);
    ph_collection_end_recording(c);
    return recorded;
}

static void explain_no_samples(const ph_script *script)
{
    const ph_mappings *mappings = script->mappings;
    bool was_mapped = false;
    for (size_t i = 0; i < mappings->binaries->count; i++)
        was_mapped |= mappings->uses[i].was_mapped;
    ph_collection_explain_no_samples(
        script->samples, was_mapped,
        mappings->files ? "" : ", and give 'perf script' --show-mmap-events");
}

static bool check_samples(const ph_collection *c, const ph_script *script)
{
    const ph_samples *samples = script->samples;
    if (!ph_mappings_check_builds(script->mappings))
        return false;
    if (!samples->with_branches && !samples->without_branches) {
        explain_no_samples(script);
        return false;
    }
    if (!samples->with_branches)
        return ph_collection_can_do_without_branches(c, "the recording");
    if (samples->wants_contexts && !samples->with_callers) {
        ph_complain("--contexts needs call stacks, and the recording has none; compile with "
                    "-fno-omit-frame-pointer, and give 'perf record' -g");
        return false;
    }
    return true;
}

static ph_exit deliver(ph_collection *c, const ph_script *script)
{
    const ph_samples *samples = script->samples;
    const ph_delivery delivery = {&c->binaries,
                                  c->build,
                                  samples->with_branches ? PH_METHOD_HARDWARE : PH_METHOD_TIMER,
                                  samples->with_branches ? samples->branches
                                                         : samples->without_branches,
                                  script->time,
                                  script->digest};
    uint64_t *in_binaries = must_have(calloc(c->binaries.count, sizeof *in_binaries));
    for (size_t i = 0; i < c->binaries.count; i++) {
        const ph_binary_samples *own = &samples->by_binary[i];
        in_binaries[i] = samples->with_branches ? own->with_branches : own->without_branches;
    }
    ph_mappings_warn(script->mappings);
    ph_collection_describe(c, samples, in_binaries, &delivery);
    free(in_binaries);
    return ph_deliver(&c->request, &delivery);
}

ph_exit ph_collect_with_perf(ph_collection *c, const char *recording)
{
    if (!recording && !record(c))
        return PH_EXIT_FAILED;
    ph_exit status = PH_EXIT_FAILED;
    ph_mappings mappings;
    ph_mappings_init(&mappings, &c->binaries);
    ph_samples samples;
    ph_script script = {.name = recording ? recording : ph_scratch_path(PH_SCRATCH_RECORDING),
                        .mappings = &mappings,
                        .samples = &samples};
    bool was_read =
        ph_samples_open(&samples, &c->binaries, c->plan.wants_stacks) && ph_perf_read(&script);
    if (was_read && check_samples(c, &script) && ph_samples_convert(&samples, c->profgen))
        status = deliver(c, &script);
    if (!recording && status != PH_EXIT_DONE && (samples.seen || !was_read)) {
        c->kept = PH_SCRATCH_RECORDING;
        ph_complain("the recording is kept; push it with --perf-data %s", script.name);
    }
    ph_samples_clear(&samples);
    ph_mappings_clear(&mappings);
    return status;
}
