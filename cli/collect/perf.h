/* perf.h: making a recording with perf, and reading one. Each function reports its own failure. */
#ifndef PH_CLI_COLLECT_PERF_H
#define PH_CLI_COLLECT_PERF_H

#include "cli/collect/script.h"

typedef struct {
    const char *event;
    bool has_branches;
    bool needs_fixed_period;
} ph_perf_event;

typedef enum {
    PH_PERF_BRANCHES = 1 << 0, /* the hardware's branch records */
    PH_PERF_TIMER = 1 << 1
} ph_perf_kind;

/* Finds the best event of the wanted kind that this machine lets this user sample. Both need the
 * scratch directory. The first reports nothing, not even that perf is missing. */
bool ph_perf_find_event(ph_perf_kind wanted, ph_perf_event *event);
bool ph_perf_choose_event(ph_perf_kind wanted, ph_perf_event *event);

typedef struct {
    ph_perf_event event;
    uint64_t frequency;
    bool wants_stacks;
    const char *pids; /* with commas between; NULL to run the command */
    uint64_t seconds; /* for which to sample them */
    const char *const *command;
    size_t command_words;
} ph_perf_plan;

/* Writes PH_SCRATCH_RECORDING. A command that fails still leaves a recording. */
bool ph_perf_record(const ph_perf_plan *plan, bool *command_failed);

/* Reads the file that the script names: a perf.data file, or the text of one. */
bool ph_perf_read(ph_script *script);

#endif
