/* perf.h: making a recording with perf, and reading one. Each function reports its own failure. */
#ifndef PH_CLI_COLLECT_PERF_H
#define PH_CLI_COLLECT_PERF_H

#include "cli/collect/script.h"

typedef struct {
    const char *event;
    bool has_branches;
} ph_perf_event;

/* Finds the best event that this machine lets this user sample. */
bool ph_perf_choose_event(ph_perf_event *event);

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
