#include "base/error.h"
#include "cli/args/arguments.h"
#include "cli/push/pipeline.h"

enum { DEFAULT_JOBS = 32, MAX_JOBS = 512, DEFAULT_RETRY_SECONDS = 30, MAX_RETRY_SECONDS = 86400 };

static ph_exit check_usage(const ph_invocation *call)
{
    const char *id = ph_option_value(call, "id");
    if (id && (!id[strspn(id, " ")] || !ph_text_is_printable(id, strlen(id))))
        return ph_wrong_usage(call, "--id needs a key of printable text");
    size_t dashes = 0;
    for (size_t i = 1; i < call->operands.count; i++)
        dashes += strcmp(call->operands.items[i], "-") == 0;
    if (dashes > 1)
        return ph_wrong_usage(call, "standard input can be pushed only once");
    return PH_EXIT_DONE;
}

static const char *label(const ph_invocation *call, const char *option)
{
    const char *given = ph_option_value(call, option);
    return given ? given : "default";
}

static ph_exit push_operands(ph_request *request, uint64_t jobs, uint64_t retry_seconds)
{
    const ph_invocation *call = request->call;
    ph_sources sources = {0};
    for (size_t i = 1; i < call->operands.count; i++)
        ph_sources_add(&sources, call->operands.items[i]);

    ph_key_recipe recipe = {
        .id = ph_option_value(call, "id"),
        /* A directory's only file must keep its key when others join it. */
        .id_is_shared = sources.has_directory || sources.files.count > 1,
        .again = ph_option_value(call, "again"),
        .build = label(call, "build"),
        .workload = label(call, "workload"),
        .time = ph_option_value(call, "time"),
    };

    ph_push_plan plan = {request, &sources, &recipe, jobs, (int64_t)retry_seconds * 1000};
    ph_push_report report = ph_report_start(sources.files.count, ph_option_value(call, "json"));
    ph_pipeline_run(&plan, &report);
    ph_sources_clear(&sources);
    ph_key_recipe_clear(&recipe);
    return ph_report_finish(&report, call->operands.items[0]);
}

static ph_exit run(const ph_invocation *call)
{
    uint64_t jobs = DEFAULT_JOBS;
    uint64_t retry_seconds = DEFAULT_RETRY_SECONDS;
    if (check_usage(call) || ph_option_number(call, "jobs", 1, MAX_JOBS, &jobs) ||
        ph_option_seconds(call, "retry-for", 0, MAX_RETRY_SECONDS, &retry_seconds))
        return PH_EXIT_USAGE;

    ph_request request;
    ph_exit status = ph_request_init(&request, call, call->operands.items[0], "fragments");
    if (status == PH_EXIT_DONE) {
        ph_request_forward_options(&request, NULL);
        status = push_operands(&request, jobs, retry_seconds);
    }
    ph_request_clear(&request);
    return status;
}

static const ph_option options[] = {
    {"build", "BUILD", .help = "The version that was profiled (default: default)"},
    {"workload", "NAME", .help = "A label to select or weight by (default: default)"},
    {"time", "TIME", .help = "When: RFC 3339, a date, Unix seconds, or an age (default: now)"},
    {"weight", "N", .help = "Multiply every count by N"},
    {"method", "METHOD", .help = "How it was sampled: hardware, software or timer"},
    {"id", "KEY", "The idempotency key; with several files, each one's content is added",
     .local = true},
    {"again", .help = "Count the files even if they were counted before", .local = true},
    {"jobs", "N", "Have at most N requests under way (default: 32)", .local = true},
    {"retry-for", "DURATION", "How long to retry a busy or absent daemon (default: 30s)",
     .local = true},
    {0},
};

const ph_command ph_push_command = {
    .name = "push",
    .operands = "PROFILE FILE|DIR|-...",
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .summary = "Merge sample profiles into PROFILE",
    .details =
        "Takes the text, binary, extbinary, gcov and pprof formats, compressed or not.\n"
        "Directories, tar and zip files are searched at any depth, skipping hidden files; - is\n"
        "standard input. Each file is merged whole or refused. A file with the content, build,\n"
        "workload and --time of an earlier push is a duplicate, whatever its name or host.",
    .options = {options, ph_json_option},
    .run = run,
};
