/* binary.h: uploading a binary with its debug file and DWARF package. */
#ifndef PH_CLI_PUSH_BINARY_H
#define PH_CLI_PUSH_BINARY_H

#include "cli/args/command.h"

typedef struct {
    const char *path;
    const char *debug_path; /* or NULL */
    const char *dwp_path;   /* or NULL */
    const char *name;       /* as samples know the file */
    const char *build_id;
    const char *build;
} ph_binary_upload;

/* Sends no piece if the daemon has the same content. Prints the outcome, or reports the failure. */
ph_exit ph_binary_push(const ph_invocation *call, const ph_binary_upload *upload);

#endif
