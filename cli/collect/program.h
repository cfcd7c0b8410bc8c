/* program.h: the program that a command or running processes execute, for when no --binary is
 * given. */
#ifndef PH_CLI_COLLECT_PROGRAM_H
#define PH_CLI_COLLECT_PROGRAM_H

#include "cli/trace/watch.h"

typedef struct {
    char *name; /* its path, as its process sees it */
    char *path; /* that opens it if it is deleted or in a container; else NULL */
    int fd;     /* which keeps that path valid; or 0 */
} ph_program;

/* Reports its own failure. Either way, the caller ends with ph_program_clear(). */
bool ph_program_find(ph_program *program, const ph_targets *targets);
void ph_program_clear(ph_program *program);

#endif
