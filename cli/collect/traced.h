/* traced.h: turning the tracer's bursts into the samples of the binaries. */
#ifndef PH_CLI_COLLECT_TRACED_H
#define PH_CLI_COLLECT_TRACED_H

#include "cli/collect/samples.h"
#include "cli/trace/bursts.h"

typedef struct {
    ph_samples *samples;
    uint64_t *ticks; /* by binary */
    bool was_mapped;
    uint64_t bursts;
    uint64_t weighted_branches; /* those of the samples, each times its weight */
    uint64_t traced_ticks;      /* these two in processes that have a binary */
    uint64_t untraceable_ticks;
    ph_pause_outcome failure;             /* of the last of those */
    PH_ARRAY(ph_code_address) timer_hits; /* where they were */
    char *other_build;                    /* the id of a file that only has a binary's name */
    const ph_binary *same_name;
} ph_traced;

/* The samples must be open. End with ph_traced_clear(). */
ph_burst_sink ph_traced_start(ph_traced *traced, ph_samples *samples);

/* Why threads could not be traced, or NULL if nearly all could. */
const char *ph_traced_failure(const ph_traced *traced);

/* Scales the traces of the samples. If it may, and hardly anything could be traced, it replaces
 * them with the ticks, as the samples of a timer. */
void ph_traced_finish(ph_traced *traced, bool may_use_timer);

void ph_traced_clear(ph_traced *traced);

#endif
