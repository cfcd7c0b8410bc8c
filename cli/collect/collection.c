#include "cli/collect/collection.h"

#include "cli/args/arguments.h"
#include "cli/output/message.h"
#include "cli/output/units.h"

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

void ph_collection_end_recording(const ph_collection *c)
{
    if (c->plan.command_words && !ph_option_value(c->call, "json"))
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

void ph_collection_describe(const ph_collection *c, const ph_samples *samples,
                            const uint64_t *in_binaries, const ph_delivery *delivery)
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
