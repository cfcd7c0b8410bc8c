#include "cli/collect/collection.h"

#include "cli/args/arguments.h"
#include "cli/collect/fragment.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "cli/system/process.h"
#include "common/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

bool ph_collection_can_do_without_branches(const ph_collection *c, const char *source)
{
    const ph_binary *first = c->binaries.items;
    if (c->plan.wants_stacks)
        ph_complain("--contexts needs branch records, and %s has none; run without --contexts",
                    source);
    else if (first->has_probes)
        ph_complain("the pseudo probes of %s need branch records, and %s has none; compile the "
                    "program without -fpseudo-probe-for-profiling",
                    first->name, source);
    return !c->plan.wants_stacks && !first->has_probes;
}

void ph_collection_end_recording(ph_collection *c, int error, int status)
{
    if (!c->plan.targets.command)
        return;
    char *why = ph_process_failure(c->plan.targets.command[0], error, status);
    c->command_failed = why;
    if (why)
        ph_complain("%s", why);
    free(why);
    if (!ph_option_value(c->call, "json"))
        dup2(STDERR_FILENO, STDOUT_FILENO);
}

void ph_collection_explain_no_samples(const ph_samples *samples, bool was_mapped,
                                      const char *advice)
{
    const ph_binaries *binaries = samples->binaries;
    const char *names = binaries->count == 1 ? binaries->items[0].name : "any of the binaries";
    if (!samples->seen)
        ph_complain("there are no samples; give the program more work, or raise --duration");
    else if (!was_mapped)
        ph_complain(
            "no recorded process has loaded %s; give --binary the program or library that ran%s",
            names, advice);
    else
        ph_complain("no samples are in %s, of %" PRIu64
                    " in all; give the program more work, or add --binary with the library that "
                    "does the work",
                    names, samples->seen);
    char *others = ph_samples_other_files(samples);
    if (others)
        ph_complain("%s", others);
    free(others);
}

static void describe(const ph_collection *c, const ph_samples *samples, const uint64_t *in_binaries,
                     const ph_delivery *delivery)
{
    if (delivery->method == PH_METHOD_TIMER)
        ph_complain("without branch records, counts measure time and not executions, and there are "
                    "no head samples, call targets or contexts; measure whether the program is "
                    "faster once it is rebuilt with this profile");
    if (ph_option_value(c->call, "json"))
        return;
    for (size_t i = 0; i < c->binaries.count; i++)
        ph_say("%" PRIu64 " of %s in %s%s%s", in_binaries[i],
               ph_count_label(samples->seen, "sample").text, c->binaries.items[i].name,
               i ? "" : ", build ", i ? "" : c->build);
    char *others = ph_samples_other_files(samples);
    if (others)
        ph_say("%s", others);
    free(others);
    if (delivery->method != PH_METHOD_TIMER)
        ph_say("%" PRIu64 " branches %s", delivery->observations,
               delivery->method == PH_METHOD_SOFTWARE ? "traced in software"
                                                      : "recorded by hardware");
    ph_stdout_flush();
}

static void keep_fragment(ph_collection *c, const ph_delivery *delivery, bool is_converted)
{
    c->kept = PH_SCRATCH_FRAGMENT;
    char *command = ph_delivery_command(c->call, delivery);
    ph_complain("the %s kept; push the file with: %s",
                is_converted ? "profile is" : "addresses are", command);
    free(command);
}

static void keep_addresses(ph_collection *c, const ph_samples *samples, const ph_delivery *delivery)
{
    const ph_binary *nameless = ph_binaries_first_without_id(&c->binaries);
    if (nameless)
        ph_complain("the samples are lost: they can only be kept under a build id, and %s has "
                    "none; link it with -Wl,--build-id",
                    nameless->name);
    else if (ph_fragment_write_addresses(samples))
        keep_fragment(c, delivery, false);
}

ph_exit ph_collection_push(ph_collection *c, ph_samples *samples, const uint64_t *in_binaries,
                           const ph_delivery *delivery, bool are_in_a_file)
{
    if (!ph_samples_finish(samples))
        return PH_EXIT_FAILED;
    if (c->profgen ? !ph_fragment_write_profile(samples, c->profgen)
                   : !ph_fragment_write_addresses(samples)) {
        if (c->profgen && !are_in_a_file)
            keep_addresses(c, samples, delivery);
        return PH_EXIT_FAILED;
    }
    describe(c, samples, in_binaries, delivery);
    ph_exit status = ph_deliver(&c->request, delivery);
    if (status != PH_EXIT_DONE && !are_in_a_file)
        keep_fragment(c, delivery, c->profgen);
    return status;
}

static void explain_empty_recording(const ph_recording *recording)
{
    const ph_mappings *mappings = recording->mappings;
    bool was_mapped = false;
    for (size_t i = 0; i < mappings->binaries->count; i++)
        was_mapped |= mappings->uses[i].was_mapped;
    ph_collection_explain_no_samples(
        recording->samples, was_mapped,
        mappings->files || !recording->name ? "" : ", and give 'perf script' --show-mmap-events");
}

static bool check_recording(const ph_collection *c, const ph_recording *recording)
{
    const ph_samples *samples = recording->samples;
    if (!ph_mappings_check_builds(recording->mappings))
        return false;
    if (samples->with_branches ? !samples->branches : !samples->without_branches) {
        explain_empty_recording(recording);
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

ph_exit ph_collection_push_recording(ph_collection *c, const ph_recording *recording)
{
    if (!check_recording(c, recording))
        return PH_EXIT_FAILED;
    ph_samples *samples = recording->samples;
    const ph_delivery delivery = {&c->binaries,
                                  c->build,
                                  samples->with_branches ? PH_METHOD_HARDWARE : PH_METHOD_TIMER,
                                  samples->with_branches ? samples->branches
                                                         : samples->without_branches,
                                  recording->time,
                                  recording->digest};
    uint64_t *in_binaries = must_have(calloc(c->binaries.count, sizeof *in_binaries));
    for (size_t i = 0; i < c->binaries.count; i++) {
        const ph_binary_samples *own = &samples->by_binary[i];
        in_binaries[i] = samples->with_branches ? own->with_branches : own->without_branches;
    }
    ph_mappings_warn(recording->mappings);
    ph_exit status = ph_collection_push(c, samples, in_binaries, &delivery, recording->name);
    free(in_binaries);
    return status;
}
