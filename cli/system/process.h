/* process.h: running another program, without a shell, and finding LLVM's. */
#ifndef PH_CLI_SYSTEM_PROCESS_H
#define PH_CLI_SYSTEM_PROCESS_H

#include "base/bytes.h"

#include <sys/types.h>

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

/* The steps of that, for a caller that deals with the child while it runs. `fds` become its
 * standard streams; -1 shares this program's. Both return 0 or an errno. */
enum { PH_STREAMS = 3 };
int ph_process_start(const char *const *argv, const int fds[PH_STREAMS], pid_t *child);
int ph_process_await(pid_t child, int *status);

/* A sentence to free() for an errno or else a wait status, or NULL if both are 0. */
char *ph_process_failure(const char *program, int error, int status);

/* Looks for NAME-VERSION and NAME in the first directory of PATH that has either, and takes the
 * highest version. Returns a path to free(), or NULL. */
char *ph_find_llvm_tool(const char *name);

#endif
