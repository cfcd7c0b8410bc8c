#include "cli/args/arguments.h"
#include "cli/collect/collection.h"
#include "cli/collect/pids.h"
#include "cli/collect/setup.h"
#include "cli/collect/signals.h"
#include "cli/collect/source_maps.h"
#include "cli/output/message.h"
#include "cli/push/sender.h"
#include "cli/trace/events.h"
#include "command_list.h"
#include "common/memory.h"
#include "common/values.h"

#include <stdlib.h>
#include <strings.h>

enum { DEFAULT_SECONDS = 30, MAX_SECONDS = 86400, MAX_HERTZ = 100000 };

/* A command may be over in a second, and nobody is waiting for its answers. */
enum { PID_HERTZ = 999, COMMAND_HERTZ = 4999 };

static ph_exit read_overhead(ph_collection *c)
{
    const char *given = ph_option_value(c->call, "overhead");
    c->overhead = c->plan.targets.command ? 1 : 0.01;
    if (!given)
        return PH_EXIT_DONE;
    if (c->method != PH_METHOD_SOFTWARE && (c->method || !c->plan.targets.command))
        return ph_wrong_usage(c->call, "--overhead needs --method software");
    char *percent = ph_sprintf("%s%s", given, strchr(given, '%') ? "" : "%");
    ph_weight share;
    c->overhead = ph_parse_share(percent, &share) ? 0 : ph_weight_as_double(share);
    free(percent);
    return c->overhead >= 0.001
               ? PH_EXIT_DONE
               : ph_wrong_usage(c->call,
                                "--overhead must be a percentage from 0.1 to 100, not '%s'", given);
}

static ph_exit read_method(ph_collection *c)
{
    const char *given = ph_option_value(c->call, "method");
    if (given && ph_option_value(c->call, "perf-data"))
        return ph_wrong_usage(c->call, "--method cannot be used with --perf-data");
    if (given && strcasecmp(given, "auto") != 0 &&
        (!ph_method_parse(given, &c->method) || !c->method))
        return ph_wrong_usage(
            c->call, "--method must be auto, hardware, software or timer, not '%s'", given);
    return read_overhead(c);
}

static ph_exit read_options(const ph_invocation *call, ph_perf_plan *plan)
{
    *plan = (ph_perf_plan){.frequency = call->operands.count > 1 ? COMMAND_HERTZ : PID_HERTZ,
                           .wants_stacks = ph_option_value(call, "contexts"),
                           .targets.seconds = DEFAULT_SECONDS};
    bool has_pid = ph_option_value(call, "pid");
    bool has_data = ph_option_value(call, "perf-data");
    if (has_pid + has_data + (call->operands.count > 1) != 1)
        return ph_wrong_usage(call, "choose one of --pid, --perf-data and -- COMMAND");
    if (has_data && !ph_option_value(call, "binary"))
        return ph_wrong_usage(call,
                              "--perf-data needs --binary, the program or library to profile");
    if (plan->wants_stacks && ph_option_value(call, "addresses"))
        return ph_wrong_usage(
            call, "--contexts cannot be used with --addresses, which have no call stacks");
    if (!has_pid && ph_option_value(call, "duration"))
        return ph_wrong_usage(call, "--duration needs --pid");
    if (has_data && ph_option_value(call, "frequency"))
        return ph_wrong_usage(call, "--frequency cannot be used with --perf-data");
    if (ph_option_seconds(call, "duration", 1, MAX_SECONDS, &plan->targets.seconds))
        return PH_EXIT_USAGE;
    return ph_option_number(call, "frequency", 1, MAX_HERTZ, &plan->frequency);
}

/* Returns a list to free() that ends with NULL, or NULL if there is no command. */
static const char **copy_command(const ph_invocation *call)
{
    if (call->operands.count <= 1)
        return NULL;
    const char **command = (const char **)must_have(calloc(call->operands.count, sizeof *command));
    for (size_t i = 1; i < call->operands.count; i++)
        command[i - 1] = call->operands.items[i];
    return command;
}

/* Addresses need push-binary anyway, which stores the maps. */
static bool push_source_maps(const ph_collection *c)
{
    bool is_asked = ph_option_value(c->call, "source");
    return (!is_asked && !(c->plan.targets.command && c->profgen)) ||
           ph_source_maps_push(c->call, &c->binaries, c->build,
                               is_asked ? PH_MAPS_MISSING : PH_MAPS_IF_FOUND) == PH_EXIT_DONE;
}

/* Whatever can fail before the recording does so here. */
static bool prepare(ph_collection *c)
{
    if (!ph_collection_set_up(c))
        return false;
    c->build = ph_build_name(c->call, &c->binaries);
    return c->build && ph_daemon_is_reachable(c->call) && push_source_maps(c);
}

static ph_exit collect_by_best_method(ph_collection *c)
{
    if (ph_has_hardware_counters() && ph_perf_find_event(&c->plan.event))
        return ph_collect_with_perf(c, NULL);
    char *failure = NULL;
    if (c->plan.targets.pids) {
        ph_complain("using the timer, as no branch records are available; --method software "
                    "gives a better profile, at 1%% overhead");
    } else {
        ph_exit status = ph_collect_with_tracer(c, &failure);
        if (!failure)
            return status;
        ph_complain("using the timer, as tracing is not possible: %s", failure);
        free(failure);
    }
    return ph_collect_with_timer(c);
}

static ph_exit collect_by_method(ph_collection *c)
{
    if (c->method == PH_METHOD_UNKNOWN)
        return collect_by_best_method(c);
    if (c->method == PH_METHOD_TIMER)
        return ph_collect_with_timer(c);
    if (c->method == PH_METHOD_HARDWARE)
        return ph_perf_choose_event(&c->plan.event) ? ph_collect_with_perf(c, NULL)
                                                    : PH_EXIT_FAILED;
    char *failure = NULL;
    ph_exit status = ph_collect_with_tracer(c, &failure);
    if (failure)
        ph_complain("cannot trace: %s", failure);
    free(failure);
    return status;
}

static ph_exit collect(ph_collection *c)
{
    const char *given = ph_option_value(c->call, "pid");
    char *pids = given ? ph_pids_find(given) : NULL;
    c->plan.targets.pids = pids;
    ph_exit status = PH_EXIT_FAILED;
    if ((!given || pids) && prepare(c) && ph_scratch_open(c->binaries.count)) {
        ph_signals_catch();
        const char *recording = ph_option_value(c->call, "perf-data");
        status = recording ? ph_collect_with_perf(c, recording) : collect_by_method(c);
        ph_scratch_remove(c->kept);
        ph_signals_release();
        ph_scratch_close();
    }
    free(pids);
    return status == PH_EXIT_DONE && c->command_failed ? PH_EXIT_FAILED : status;
}

static ph_exit run(const ph_invocation *call)
{
    ph_collection c = {.call = call, .kept = PH_SCRATCH_FILES};
    if (read_options(call, &c.plan) || ph_sender_check(call))
        return PH_EXIT_USAGE;
    c.plan.targets.command = copy_command(call);
    ph_exit status = read_method(&c);
    if (status == PH_EXIT_DONE)
        status = ph_request_init(&c.request, call, &ph_route_push);
    if (status == PH_EXIT_DONE)
        status = collect(&c);
    ph_request_clear(&c.request);
    ph_binaries_clear(&c.binaries);
    ph_program_clear(&c.program);
    free((void *)c.plan.targets.command);
    free(c.profgen);
    return status;
}

static const ph_option options[] = {
    {"binary", "FILE",
     .help = "A program, shared library or debug file to profile. The first one names the build. "
             "By default the program of COMMAND or `--pid`",
     .repeatable = true},
    {"addresses", .help = "Send addresses, which the daemon converts once `push-binary` has given "
                          "it the binary. The default without debug info or llvm-profgen"},
    {"pid", "PIDS|FILE",
     .help = "Sample running processes: ids separated by commas, or a file of ids"},
    {"perf-data", "FILE", .help = "Convert a perf.data file, or the output of `perf script`"},
    {"method", .help = "How to take the samples",
     .choices = (const char *const[]){"auto", "hardware", "software", "timer", NULL},
     .default_value = "auto"},
    {"overhead", "PERCENT",
     .help = "The most that software tracing may slow the program. By default 1 with `--pid`, else "
             "100"},
    {"duration", "DURATION", .help = "With `--pid`: how long to sample", .default_value = "30s"},
    {"frequency", "HZ", .help = "Samples per second. By default 999 with `--pid`, else 4999"},
    {"contexts", .help = "Keep calling contexts. Needs branch records, frame pointers, debug info "
                         "and llvm-profgen"},
    {"build", "BUILD", .help = "The version of the program. By default its ELF build id"},
    {"source", "DIR",
     .help = "The source tree that the binaries were compiled from, to store their source map as "
             "`push-binary` does. With COMMAND, by default where the debug info says"},
    {"sender", "NAME",
     .help = "Who took the samples, so that they can be found and retracted. By default the host's "
             "name"},
    {0},
};

const ph_command ph_collect_command = {
    .name = "collect",
    .group = PH_GROUP_ADD,
    .position = 20,
    .operands = "PROFILE [OPTION...] (--pid PIDS | --perf-data FILE | -- COMMAND...)",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Sample a program and push the result",
    .details =
        "Uses the CPU's branch records if there are any. Otherwise COMMAND is traced in software, "
        "and `--pid` is sampled with a timer. Only branch records and perf.data files need "
        "perf. COMMAND keeps its input and output. If COMMAND fails, its samples are still "
        "pushed and the exit status is 1. Ctrl-C stops the recording and pushes the samples.",
    .example = "collect app -- ./app input.txt",
    .route = &ph_route_push,
    .takes_only = "workload",
    .options = options,
    .run = run,
};
