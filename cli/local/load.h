/* load.h: a file, or all files of a directory, as one profile. */
#ifndef PH_CLI_LOCAL_LOAD_H
#define PH_CLI_LOCAL_LOAD_H

#include <profhub/profile.h>

typedef struct {
    ph_profile *profile; /* for the caller to free */
    size_t files;
} ph_loaded_files;

/* Reports the readers' warnings, and the first bad file, which fails the whole. */
bool ph_load_files(const char *path, ph_loaded_files *out);

#endif
