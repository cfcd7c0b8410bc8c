/* script.h: reading the text that 'perf script' prints. */
#ifndef PH_CLI_COLLECT_SCRIPT_H
#define PH_CLI_COLLECT_SCRIPT_H

#include "cli/collect/mappings.h"
#include "cli/collect/samples.h"

#include <time.h>

typedef struct {
    const char *name; /* for messages */
    ph_mappings *mappings;
    ph_samples *samples;
    /* Reading sets these. */
    time_t time;     /* of the recording, if the header tells it */
    uint64_t digest; /* of the events and samples, whichever fields were printed */
} ph_script;

/* Reports a line that it cannot read. */
bool ph_script_read(ph_script *script, FILE *text);

#endif
