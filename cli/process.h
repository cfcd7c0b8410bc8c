/* process.h: running another program, without a shell, and finding LLVM's. */
#ifndef PH_CLI_PROCESS_H
#define PH_CLI_PROCESS_H

#include "base/bytes.h"

/* A stream whose buffer is NULL is shared with this program. The others are files in memory, so
 * the child may also open them as /dev/stdin and /dev/stdout, and seek in them. */
typedef struct {
    const char *const *argv; /* ends with NULL; argv[0] without a slash is looked up in PATH */
    const ph_buffer *input;
    ph_buffer *output; /* appended to, also after a failure */
    ph_buffer *errors; /* likewise */
} ph_process;

typedef enum { PH_PROCESS_DONE, PH_PROCESS_NOT_INSTALLED, PH_PROCESS_FAILED } ph_process_outcome;

/* Waits for the program to end. Unless it is done, *why is a sentence to free(), else NULL. */
ph_process_outcome ph_process_run(const ph_process *process, char **why);

/* Looks for NAME-VERSION and NAME in the first directory of PATH that has either, and takes the
 * highest version. Returns a path to free(), or NULL. */
char *ph_find_llvm_tool(const char *name);

#endif
