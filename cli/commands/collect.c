#include "cli/arguments.h"
#include "cli/collect/convert.h"
#include "cli/collect/deliver.h"
#include "cli/collect/perf.h"
#include "cli/collect/pids.h"
#include "cli/collect/scratch.h"
#include "cli/collect/signals.h"
#include "cli/memory.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "cli/process.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 30, MAX_SECONDS = 86400, DEFAULT_HERTZ = 999, MAX_HERTZ = 100000 };

typedef struct {
    const ph_invocation *call;
    ph_request request;
    ph_perf_plan plan;
    ph_binaries binaries;
    const char *build;
    char *profgen;
    bool command_failed;
    bool has_unsent_samples;
} collection;

static ph_exit read_options(const ph_invocation *call, ph_perf_plan *plan)
{
    *plan = (ph_perf_plan){.frequency = DEFAULT_HERTZ,
                           .wants_stacks = ph_option_value(call, "contexts"),
                           .seconds = DEFAULT_SECONDS,
                           .command = call->operands.items + 1,
                           .command_words = call->operands.count - 1};
    bool has_pid = ph_option_value(call, "pid");
    bool has_data = ph_option_value(call, "perf-data");
    if (!ph_option_value(call, "binary"))
        return ph_wrong_usage(call, "collect needs --binary, the program or library to profile");
    if (has_pid + has_data + (plan->command_words > 0) != 1)
        return ph_wrong_usage(call, "choose one of --pid, --perf-data and -- COMMAND");
    if (!has_pid && ph_option_value(call, "duration"))
        return ph_wrong_usage(call, "--duration goes with --pid");
    if (has_data && ph_option_value(call, "frequency"))
        return ph_wrong_usage(call, "--frequency does not go with --perf-data");
    if (ph_option_seconds(call, "duration", 1, MAX_SECONDS, &plan->seconds))
        return PH_EXIT_USAGE;
    return ph_option_number(call, "frequency", 1, MAX_HERTZ, &plan->frequency);
}

static bool load_binaries(collection *c)
{
    PH_ARRAY(const char *) names = {0};
    for (size_t i = 0; i < c->call->settings.count; i++) {
        const ph_setting *setting = &c->call->settings.items[i];
        if (strcmp(setting->option->name, "binary") == 0)
            PH_APPEND(&names, setting->value);
    }
    bool loaded = ph_binaries_load(&c->binaries, names.items, names.count);
    free((void *)names.items);
    return loaded;
}

/* Whatever can fail before the recording does so here. */
static bool prepare(collection *c)
{
    if (!load_binaries(c))
        return false;
    const ph_binary *first = c->binaries.items;
    const char *build = ph_option_value(c->call, "build");
    c->build = build ? build : first->build_id;
    if (!build && !*c->build) {
        ph_complain(
            "%s has no build id; link it with -Wl,--build-id, or name the build with --build",
            first->name);
        return false;
    }
    c->profgen = ph_find_llvm_tool("llvm-profgen");
    if (!c->profgen) {
        ph_complain(
            "neither llvm-profgen nor llvm-profgen-VERSION is in PATH; install LLVM's tools "
            "(the package llvm or llvm-VERSION)");
        return false;
    }
    return ph_daemon_is_reachable(c->call);
}

static bool can_do_without_branches(const collection *c, const char *source)
{
    const ph_binary *first = c->binaries.items;
    if (c->plan.wants_stacks)
        ph_complain("--contexts needs branch records, and %s has none; leave it out", source);
    else if (first->has_probes)
        ph_complain("the pseudo probes of %s need branch records, and %s has none; compile it "
                    "without -fpseudo-probe-for-profiling",
                    first->name, source);
    return !c->plan.wants_stacks && !first->has_probes;
}

static bool record(collection *c)
{
    ph_perf_plan plan = c->plan;
    const char *given = ph_option_value(c->call, "pid");
    char *pids = given ? ph_pids_find(given) : NULL;
    plan.pids = pids;
    bool recorded = (!given || pids) && ph_perf_choose_event(PH_PERF_ANY, &plan.event) &&
                    (plan.event.has_branches || can_do_without_branches(c, "this machine")) &&
                    ph_perf_record(&plan, &c->command_failed);
    free(pids);
    /* Standard output is the command's alone, unless a reply was asked for. */
    if (plan.command_words && !ph_option_value(c->call, "json"))
        dup2(STDERR_FILENO, STDOUT_FILENO);
    return recorded;
}

static void explain_no_samples(const ph_script *script)
{
    const ph_mappings *mappings = script->mappings;
    const ph_binaries *binaries = mappings->binaries;
    const char *names = binaries->count == 1 ? binaries->items[0].name : "any of the binaries";
    bool was_mapped = false;
    for (size_t i = 0; i < binaries->count; i++)
        was_mapped |= mappings->uses[i].was_mapped;
    if (!script->samples->seen)
        ph_complain("there are no samples; give the program more work, or raise --frequency or "
                    "--duration");
    else if (!was_mapped)
        ph_complain("no recorded process has loaded %s; name the program or library that ran%s",
                    names, mappings->files ? "" : ", and give 'perf script' --show-mmap-events");
    else
        ph_complain("no samples are in %s, of %" PRIu64 " in all; give it more work, or name the "
                    "library that does the work",
                    names, script->samples->seen);
    char *others = ph_samples_other_files(script->samples);
    if (others)
        ph_complain("%s", others);
    free(others);
}

static bool check_samples(const collection *c, const ph_script *script)
{
    const ph_samples *samples = script->samples;
    if (!ph_mappings_check_builds(script->mappings))
        return false;
    if (!samples->with_branches && !samples->without_branches) {
        explain_no_samples(script);
        return false;
    }
    if (!samples->with_branches)
        return can_do_without_branches(c, "the recording");
    if (samples->wants_contexts && !samples->with_callers) {
        ph_complain("--contexts needs call stacks, and the recording has none; compile with "
                    "-fno-omit-frame-pointer, and give 'perf record' -g");
        return false;
    }
    return true;
}

static void describe(const collection *c, const ph_script *script)
{
    const ph_samples *samples = script->samples;
    ph_mappings_warn(script->mappings);
    if (!samples->with_branches)
        ph_complain("without branch records, counts measure time and not executions, and there "
                    "are no head samples, call targets or contexts");
    if (ph_option_value(c->call, "json"))
        return;
    for (size_t i = 0; i < c->binaries.count; i++) {
        const ph_binary_samples *own = &samples->by_binary[i];
        ph_say("%" PRIu64 " of %s in %s%s%s",
               samples->with_branches ? own->with_branches : own->without_branches,
               ph_count_label(samples->seen, "sample").text, c->binaries.items[i].name,
               i ? "" : ", build ", i ? "" : c->build);
    }
    char *others = ph_samples_other_files(samples);
    if (others)
        ph_say("%s", others);
    free(others);
    ph_stdout_flush();
}

static ph_exit push_recording(collection *c, const char *path)
{
    ph_exit status = PH_EXIT_FAILED;
    ph_mappings mappings;
    ph_mappings_init(&mappings, &c->binaries);
    ph_samples samples;
    ph_script script = {.name = path, .mappings = &mappings, .samples = &samples};
    bool was_read =
        ph_samples_open(&samples, &c->binaries, c->plan.wants_stacks) && ph_perf_read(&script);
    if (was_read && check_samples(c, &script) && ph_samples_convert(&samples, c->profgen)) {
        describe(c, &script);
        status = ph_deliver(&c->request, &script, c->build);
    }
    c->has_unsent_samples = status != PH_EXIT_DONE && (samples.seen || !was_read);
    ph_samples_clear(&samples);
    ph_mappings_clear(&mappings);
    return status;
}

static ph_exit collect(collection *c)
{
    if (!prepare(c) || !ph_scratch_open(c->binaries.count))
        return PH_EXIT_FAILED;
    ph_signals_catch();
    const char *given = ph_option_value(c->call, "perf-data");
    const char *path = given ? given : ph_scratch_path(PH_SCRATCH_RECORDING);
    ph_exit status = given || record(c) ? push_recording(c, path) : PH_EXIT_FAILED;
    bool keep = !given && c->has_unsent_samples;
    if (keep)
        ph_complain("the recording is kept; push it with --perf-data %s", path);
    ph_scratch_remove(keep);
    ph_signals_release();
    ph_scratch_close();
    return status == PH_EXIT_DONE && c->command_failed ? PH_EXIT_FAILED : status;
}

static ph_exit run(const ph_invocation *call)
{
    collection c = {.call = call};
    if (read_options(call, &c.plan))
        return PH_EXIT_USAGE;
    ph_exit status = ph_request_init(&c.request, call, call->operands.items[0], "fragments");
    if (status == PH_EXIT_DONE)
        status = collect(&c);
    ph_request_clear(&c.request);
    ph_binaries_clear(&c.binaries);
    free(c.profgen);
    return status;
}

static const ph_option options[] = {
    {"binary", "FILE", "A program, shared library or debug file; the first names the build",
     .repeatable = true, .local = true},
    {"pid", "PIDS|FILE", "Sample running processes: ids with commas between, or a file of ids",
     .local = true},
    {"perf-data", "FILE", "Take a perf.data file, or its 'perf script' text", .local = true},
    {"duration", "DURATION", "How long to sample --pid (default: 30s)", .local = true},
    {"frequency", "HZ", "Samples a second of CPU time (default: 999)", .local = true},
    {"contexts", NULL, "Keep calling contexts; needs branch records and frame pointers",
     .local = true},
    {"build", "BUILD", "The version that was profiled (default: the ELF build id)", .local = true},
    {"workload", "NAME", .help = "A label to select or weight by (default: default)"},
    {0},
};

const ph_command ph_collect_command = {
    .name = "collect",
    .operands =
        "PROFILE --binary FILE... [OPTION...] (--pid PIDS | --perf-data FILE | -- COMMAND...)",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Sample a program with perf and push the result",
    .details = "Needs perf and llvm-profgen. Uses branch records where the machine has them, and\n"
               "else a timer. COMMAND keeps its input and output; if it fails, its samples are\n"
               "still pushed and the exit status is 1. Ctrl-C ends the recording and pushes it.",
    .options = {options, ph_json_option},
    .run = run,
};
