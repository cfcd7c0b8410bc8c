/* collection.h: one run of collect, and the three ways in which it gets samples. Each function
 * reports its own failure. */
#ifndef PH_CLI_COLLECT_COLLECTION_H
#define PH_CLI_COLLECT_COLLECTION_H

#include "cli/collect/deliver.h"
#include "cli/collect/perf.h"
#include "cli/collect/program.h"
#include "cli/convert/scratch.h"

typedef struct {
    const ph_invocation *call;
    ph_request request;
    ph_perf_plan plan; /* what to sample, for any way */
    ph_method method;  /* PH_METHOD_UNKNOWN for the best one */
    double overhead;
    ph_program program; /* zeroed with --binary */
    ph_binaries binaries;
    const char *build;
    char *profgen; /* NULL if the daemon is to convert the addresses */
    bool command_failed;
    ph_scratch_file kept; /* what has samples that were not pushed; else PH_SCRATCH_FILES */
} ph_collection;

/* Records with the plan's event, unless there is a file already, and pushes the samples. */
ph_exit ph_collect_with_perf(ph_collection *c, const char *file);

ph_exit ph_collect_with_timer(ph_collection *c);

/* Traces, and pushes the samples. Where tracing is not possible it runs nothing and reports
 * nothing, but sets *failure to the reason, to free(). */
ph_exit ph_collect_with_tracer(ph_collection *c, char **failure);

/* The rest is for those three. */

/* `source` is what has no branch records. */
bool ph_collection_can_do_without_branches(const ph_collection *c, const char *source);

/* Takes the errno and the wait status of the command, if there is one. From here on, standard
 * output is left to that. */
void ph_collection_end_recording(ph_collection *c, int error, int status);

void ph_collection_explain_no_samples(const ph_samples *samples, bool was_mapped,
                                      const char *advice);

/* Says where the samples fell and how many they are, and pushes them. `in_binaries` has a count for
 * each binary. After a failure it keeps them, unless they `are_in_a_file` already. */
ph_exit ph_collection_push(ph_collection *c, ph_samples *samples, const uint64_t *in_binaries,
                           const ph_delivery *delivery, bool are_in_a_file);

/* The same, once it has checked that the recording is of use. */
ph_exit ph_collection_push_recording(ph_collection *c, const ph_recording *recording);

#endif
