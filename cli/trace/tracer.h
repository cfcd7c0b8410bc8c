/* tracer.h: branch records made in software, for a command or for running processes.
 *
 * There is one tracer at a time. docs/internals/tracer.md tells how it works. */
#ifndef PH_CLI_TRACE_TRACER_H
#define PH_CLI_TRACE_TRACER_H

#include "cli/trace/bursts.h"

typedef struct {
    const char *pids;           /* with commas between; NULL to run the command */
    uint64_t seconds;           /* for which to trace them */
    const char *const *command; /* ends with NULL */
    double overhead;            /* the share by which the processes may be slowed */
    uint64_t frequency;         /* of the ticks, or 0 for one that suits the overhead */
    bool wants_stacks;
    ph_burst_sink sink;
} ph_trace_plan;

typedef struct ph_tracer ph_tracer;

/* Runs nothing yet. NULL where tracing is not possible, with a reason to free(). */
ph_tracer *ph_tracer_open(const ph_trace_plan *plan, char **why);

/* Traces to the end, and frees the tracer. Returns 0, or the errno of a command that cannot start.
 * *status is the command's wait status, and 0 after ph_tracer_interrupt(). */
int ph_tracer_run(ph_tracer *tracer, int *status);

/* For signal handlers. The first ends the tracing and the command; it is false if none is under way
 * or it was called before. The second ends only the command. */
bool ph_tracer_interrupt(void);
void ph_tracer_terminate(void);

#endif
