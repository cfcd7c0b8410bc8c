/* scratch.h: the temporary directory of one collection. There is only one at a time. */
#ifndef PH_CLI_CONVERT_SCRATCH_H
#define PH_CLI_CONVERT_SCRATCH_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    PH_SCRATCH_RECORDING,
    PH_SCRATCH_IMAGE,     /* a binary, as llvm-profgen needs it */
    PH_SCRATCH_ADDRESSES, /* of that binary, likewise */
    PH_SCRATCH_FRAGMENT,
    PH_SCRATCH_LOG, /* what the last tool said */
    PH_SCRATCH_FILES
} ph_scratch_file;

/* Reports its own failure. */
bool ph_scratch_open(size_t binaries);
const char *ph_scratch_directory(void);
const char *ph_scratch_path(ph_scratch_file file);

/* What llvm-profgen reads for the binary with this index. */
const char *ph_scratch_samples_path(size_t binary);

/* Removes all but one file, or all with PH_SCRATCH_FILES. Safe in a signal handler. */
void ph_scratch_remove(ph_scratch_file kept);

/* Frees the paths, and leaves the files. */
void ph_scratch_close(void);

#endif
