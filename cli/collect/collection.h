/* collection.h: one run of collect, and the two ways in which it gets samples. Each function
 * reports its own failure. */
#ifndef PH_CLI_COLLECT_COLLECTION_H
#define PH_CLI_COLLECT_COLLECTION_H

#include "cli/collect/deliver.h"
#include "cli/collect/perf.h"
#include "cli/convert/scratch.h"

typedef struct {
    const ph_invocation *call;
    ph_request request;
    ph_perf_plan plan; /* what to sample, for either way */
    ph_method method;  /* PH_METHOD_UNKNOWN for the best one */
    double overhead;
    ph_binaries binaries;
    const char *build;
    char *profgen;
    bool command_failed;
    ph_scratch_file kept; /* what has samples that were not pushed; else PH_SCRATCH_FILES */
} ph_collection;

/* Records with the plan's event, unless there is a file already, and pushes the samples. */
ph_exit ph_collect_with_perf(ph_collection *c, const char *recording);

/* Traces, and pushes the samples. Where tracing is not possible it runs nothing and reports
 * nothing, but sets *failure to the reason, to free(). */
ph_exit ph_collect_with_tracer(ph_collection *c, char **failure);

/* The rest is for those two. */

/* `source` is what has no branch records. */
bool ph_collection_can_do_without_branches(const ph_collection *c, const char *source);

/* From here on, standard output is left to a command that ran. */
void ph_collection_end_recording(const ph_collection *c);

void ph_collection_explain_no_samples(const ph_samples *samples, bool was_mapped,
                                      const char *advice);

/* Says where the samples fell and how many they are. `in_binaries` has a count for each binary. */
void ph_collection_describe(const ph_collection *c, const ph_samples *samples,
                            const uint64_t *in_binaries, const ph_delivery *delivery);

#endif
