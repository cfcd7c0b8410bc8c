#include "cli/collect/perf.h"

#include "cli/convert/scratch.h"
#include "cli/convert/tool.h"
#include "cli/output/message.h"
#include "cli/system/process.h"
#include "common/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "PERFILE2"

/* Best first. Sampling on taken branches weighs every run of code alike, however slow it is. */
static const ph_perf_event events[] = {
    {.event = "br_inst_retired.near_taken:upp"},               /* Intel */
    {.event = "ex_ret_brn_tkn:u", .needs_fixed_period = true}, /* AMD Zen 3 and later */
    {.event = "cycles:u"},
};

typedef PH_ARRAY(const char *) words;

static void add_words(words *line, const char *const *more)
{
    for (; *more; more++)
        PH_APPEND(line, *more);
}

#define ADD(line, ...) add_words(line, (const char *const[]){__VA_ARGS__, NULL})

/* Returns a sentence to free(), or NULL if perf runs. */
static char *why_perf_fails(void)
{
    ph_buffer said = {0};
    char *why;
    ph_process_run(&(ph_process){(const char *[]){"perf", "version", NULL}, NULL, &said, &said},
                   &why);
    ph_buffer_clear(&said);
    return why;
}

static bool is_installed(void)
{
    char *why = why_perf_fails();
    bool works = !why;
    if (why)
        ph_complain("%s; install linux-perf (Debian), linux-tools for this kernel (Ubuntu) or perf",
                    why);
    free(why);
    return works;
}

/* Returns an option to free(). */
static char *rate_option(ph_perf_event event, uint64_t frequency)
{
    /* Roughly, for a busy core. An odd period is less likely to keep step with a loop. */
    enum { TAKEN_BRANCHES_A_SECOND = 500000000 };
    return event.needs_fixed_period
               ? ph_sprintf("--count=%" PRIu64, TAKEN_BRANCHES_A_SECOND / frequency | 1)
               : ph_sprintf("--freq=%" PRIu64, frequency);
}

static words start_record_line(ph_perf_event event, const char *rate)
{
    /* Or perf would rename it, and leave that behind. */
    unlink(ph_scratch_path(PH_SCRATCH_RECORDING));
    words line = {0};
    /* Without --buildid-mmap, perf takes the id of whatever has the file's path at the end. */
    ADD(&line, "perf", "record", "--buildid-mmap", "--no-buildid-cache", "--no-bpf-event",
        "--output", ph_scratch_path(PH_SCRATCH_RECORDING), "--event", event.event, rate,
        "--branch-filter", "any,u");
    return line;
}

static bool can_sample(ph_perf_event event, const char *pids)
{
    enum { TRIAL_HERTZ = 999 };
    char *rate = rate_option(event, TRIAL_HERTZ);
    words line = start_record_line(event, rate);
    if (pids)
        ADD(&line, "--pid", pids);
    ADD(&line, "--no-buildid", "--", "perf", "version");
    PH_APPEND(&line, NULL);
    bool can = ph_tool_run(line.items);
    free((void *)line.items);
    free(rate);
    return can;
}

static bool explain_refusal(void)
{
    if (!ph_tool_said("perf_event_paranoid") && !ph_tool_said("ermission")) {
        ph_tool_show_log("perf");
        ph_complain("perf may not sample here");
        return false;
    }
    char *why = ph_sampling_refusal(EACCES);
    ph_complain("%s", why);
    free(why);
    return false;
}

bool ph_perf_find_event(ph_perf_event *event)
{
    char *why = why_perf_fails();
    bool found = false;
    for (size_t i = 0; !why && !found && i < PH_LENGTH(events); i++) {
        *event = events[i];
        found = can_sample(*event, NULL);
    }
    free(why);
    return found;
}

bool ph_perf_choose_event(ph_perf_event *event)
{
    if (ph_perf_find_event(event))
        return true;
    if (!is_installed())
        return false;
    if (!ph_may_sample())
        return explain_refusal();
    ph_complain("this machine has no hardware branch records, like most virtual machines; choose "
                "another --method");
    return false;
}

static int run_record(const ph_perf_plan *plan)
{
    char *rate = rate_option(plan->event, plan->frequency);
    char *seconds = ph_sprintf("%" PRIu64, plan->targets.seconds);
    words line = start_record_line(plan->event, rate);
    ADD(&line, "--quiet");
    if (plan->wants_stacks)
        ADD(&line, "--call-graph", "fp");
    if (plan->targets.pids)
        ADD(&line, "--pid", plan->targets.pids, "--", "sleep", seconds);
    else
        ADD(&line, "--");
    if (plan->targets.command)
        add_words(&line, plan->targets.command);
    PH_APPEND(&line, NULL);
    int status = ph_tool_run_in_foreground(line.items);
    free((void *)line.items);
    free(seconds);
    free(rate);
    return status;
}

/* perf passes on the status of the command, so only the file tells whose failure it was: the size
 * of the data goes into the header last. */
static bool recording_is_complete(void)
{
    enum { DATA_SIZE_FIELD = 6 };
    uint64_t header[DATA_SIZE_FIELD + 1];
    FILE *file = fopen(ph_scratch_path(PH_SCRATCH_RECORDING), "re");
    bool complete = file && fread(header, sizeof header, 1, file) == 1 && header[DATA_SIZE_FIELD];
    if (file)
        fclose(file);
    return complete;
}

bool ph_perf_record(const ph_perf_plan *plan, int *status)
{
    if (plan->targets.pids && !can_sample(plan->event, plan->targets.pids))
        return explain_refusal();
    *status = run_record(plan);
    if (!recording_is_complete()) {
        ph_complain(
            "perf recorded nothing; check that %s can be run, and that there is disk space for %s",
            plan->targets.pids ? "sleep" : plan->targets.command[0],
            ph_scratch_path(PH_SCRATCH_RECORDING));
        return false;
    }
    return true;
}

/* Each line is an id and a path. */
static bool read_build_ids(void *mappings, FILE *list)
{
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, list) > 0) {
        line[strcspn(line, "\n")] = '\0';
        char *path = line;
        const char *id = strsep(&path, " ");
        if (path && id[strspn(id, "0")])
            ph_mappings_identify(mappings, path + strspn(path, " "), id);
    }
    free(line);
    return true;
}

static bool read_script(void *script, FILE *text)
{
    return ph_script_read(script, text);
}

static bool read_data(ph_recording *script)
{
    /* Without --force, perf refuses a file that another user owns. */
    const char *list[] = {"perf", "buildid-list", "--force", "--input", script->name, NULL};
    bool stacks = script->samples->wants_contexts;
    const char *print[] = {"perf",
                           "script",
                           "--force",
                           "--input",
                           script->name,
                           "--header",
                           "--show-mmap-events",
                           "--show-task-events",
                           "--fields",
                           stacks ? "pid,event,ip,dso,brstack" : "pid,event,ip,brstack",
                           stacks ? "--no-inline" : "--hide-call-graph",
                           NULL};
    return is_installed() && ph_tool_read(list, read_build_ids, script->mappings) &&
           ph_tool_read(print, read_script, script);
}

bool ph_perf_read(ph_recording *script)
{
    FILE *file = fopen(script->name, "re");
    if (!file) {
        ph_complain("cannot read %s: %s", script->name, strerror(errno));
        return false;
    }
    struct stat info;
    script->time = fstat(fileno(file), &info) == 0 ? info.st_mtime : time(NULL);
    char magic[sizeof MAGIC] = "";
    bool is_data = pread(fileno(file), magic, strlen(MAGIC), 0) > 0 && strcmp(magic, MAGIC) == 0;
    bool was_read = is_data ? read_data(script) : ph_script_read(script, file);
    fclose(file);
    return was_read;
}
