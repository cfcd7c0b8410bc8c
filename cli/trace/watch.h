/* watch.h: a ticker on a command or on running processes, until they end or the time is up.
 *
 * There is one watch at a time. Functions that return a string give NULL, or why they have failed,
 * to free(). */
#ifndef PH_CLI_TRACE_WATCH_H
#define PH_CLI_TRACE_WATCH_H

#include "cli/trace/events.h"
#include "cli/trace/launch.h"

#include <sys/resource.h>

typedef struct {
    const char *const *command; /* ends with NULL; or is NULL for the processes */
    const char *pids;           /* with commas between */
    uint64_t seconds;           /* for which to watch them */
} ph_targets;

typedef struct {
    ph_targets targets;
    ph_launch launch;    /* without a process for running ones */
    struct rlimit files; /* as it was */
    ph_ticker ticker;
    PH_ARRAY(int) endings; /* a descriptor for each process, which wakes when that ends */
} ph_watch;

/* Before any other thread runs. It runs nothing yet. Even after a failure, the caller ends with
 * ph_watch_run() or ph_watch_cancel(). */
char *ph_watch_open(ph_watch *watch, const ph_targets *targets, ph_ticker ticker);

/* Calls `attach` for each process, which ends with ph_watch_process() unless it refuses. */
char *ph_watch_each(ph_watch *watch, char *(*attach)(void *closure, pid_t process), void *closure);

/* Returns 0 or an errno. */
int ph_watch_process(ph_watch *watch, pid_t process);

typedef struct {
    void (*drain)(void *closure, ph_ticker *ticker);
    /* Optional. At the end, and before this program is suspended. */
    void (*settle)(void *closure);
    void *closure;
} ph_watcher;

/* Returns 0, or the errno of a command that cannot start. *status is the command's wait status,
 * and 0 after ph_watch_interrupt(). */
int ph_watch_run(ph_watch *watch, const ph_watcher *watcher, int *status);
void ph_watch_cancel(ph_watch *watch);

/* For signal handlers. The first ends the watch and the command; it is false if none is under way
 * or it was called before. The second ends only the command. */
bool ph_watch_interrupt(void);
void ph_watch_terminate(void);

#endif
