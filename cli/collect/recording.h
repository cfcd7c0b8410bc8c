/* recording.h: samples together with the mappings that place them, from perf or from the timer. */
#ifndef PH_CLI_COLLECT_RECORDING_H
#define PH_CLI_COLLECT_RECORDING_H

#include "cli/collect/mappings.h"
#include "cli/collect/samples.h"

#include <time.h>

typedef struct {
    const char *name; /* of its file; NULL if it has none */
    ph_mappings *mappings;
    ph_samples *samples;
    time_t time;
    uint64_t digest; /* which is the same only for the same recording */
} ph_recording;

#endif
