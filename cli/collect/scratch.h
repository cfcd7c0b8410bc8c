/* scratch.h: the temporary directory of one collection. There is only one at a time. */
#ifndef PH_CLI_COLLECT_SCRATCH_H
#define PH_CLI_COLLECT_SCRATCH_H

#include <stdbool.h>

typedef enum {
    PH_SCRATCH_RECORDING,
    PH_SCRATCH_SAMPLES, /* what llvm-profgen reads */
    PH_SCRATCH_FRAGMENT,
    PH_SCRATCH_LOG, /* what the last tool said */
    PH_SCRATCH_FILES
} ph_scratch_file;

/* Reports its own failure. */
bool ph_scratch_open(void);
const char *ph_scratch_path(ph_scratch_file file);

/* Safe in a signal handler. */
void ph_scratch_remove(bool keep_recording);

/* Frees the paths, and leaves the files. */
void ph_scratch_close(void);

#endif
