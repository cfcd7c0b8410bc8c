/* perf.h: recording the hardware's branches with perf, and reading any of its recordings. Each
 * function reports its own failure. */
#ifndef PH_CLI_COLLECT_PERF_H
#define PH_CLI_COLLECT_PERF_H

#include "cli/collect/script.h"
#include "cli/trace/watch.h"

typedef struct {
    const char *event;
    bool needs_fixed_period;
} ph_perf_event;

/* Finds the best event with branch records that this machine lets this user sample. Both need the
 * scratch directory. The first reports nothing, not even that perf is missing. */
bool ph_perf_find_event(ph_perf_event *event);
bool ph_perf_choose_event(ph_perf_event *event);

typedef struct {
    ph_perf_event event;
    uint64_t frequency;
    bool wants_stacks;
    ph_targets targets;
} ph_perf_plan;

/* Writes PH_SCRATCH_RECORDING. A command that fails, with the wait status *status, still leaves a
 * recording. */
bool ph_perf_record(const ph_perf_plan *plan, int *status);

/* Reads the file that the recording names: a perf.data file, or the text of one. */
bool ph_perf_read(ph_recording *script);

#endif
