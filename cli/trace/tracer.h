/* tracer.h: branch records made in software, for a command or for running processes.
 *
 * There is one tracer at a time. docs/internals/tracer.md tells how it works. */
#ifndef PH_CLI_TRACE_TRACER_H
#define PH_CLI_TRACE_TRACER_H

#include "cli/trace/bursts.h"
#include "cli/trace/watch.h"

typedef struct {
    ph_targets targets;
    double overhead;    /* the share by which the processes may be slowed */
    uint64_t frequency; /* of the ticks, or 0 for one that suits the overhead */
    bool wants_stacks;
    ph_burst_sink sink;
} ph_trace_plan;

typedef struct ph_tracer ph_tracer;

/* Runs nothing yet. NULL where tracing is not possible, with a reason to free(). */
ph_tracer *ph_tracer_open(const ph_trace_plan *plan, char **why);

/* As ph_watch_run(), and frees the tracer. */
int ph_tracer_run(ph_tracer *tracer, int *status);

#endif
