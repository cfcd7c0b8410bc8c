/* confine.h: what keeps a converter that an uploaded binary has taken over from doing harm. It
 * holds for this process and all that it starts, and cannot be undone. Each function reports its
 * own failure. */
#ifndef PH_CLI_CONVERTER_CONFINE_H
#define PH_CLI_CONVERTER_CONFINE_H

#include <stdbool.h>
#include <stdint.h>

/* Comes first, as it needs /proc, and sets no_new_privs for the other two. */
bool ph_confine_resources(uint64_t memory, uint64_t cpu_seconds);

typedef struct {
    const char *writable; /* a directory; the working directory may only be read */
    const char *program;  /* that may run besides the system's, or NULL */
    const char *const
        *private_paths; /* real paths, ended by NULL; so is all that starts with one */
    bool needs_landlock;
} ph_file_rules;

bool ph_confine_files(const ph_file_rules *rules);
bool ph_confine_system_calls(void);

#endif
