/* timer.h: where a command or running processes are at each tick of their CPU time.
 *
 * The kernel writes the ticks down, so no process is paused, and any processor will do. */
#ifndef PH_CLI_TRACE_TIMER_H
#define PH_CLI_TRACE_TIMER_H

#include "cli/trace/watch.h"

typedef struct {
    uint64_t time;
    enum { PH_TIMER_TICK, PH_TIMER_MAP, PH_TIMER_FORK, PH_TIMER_EXEC } kind;
    pid_t process;
    pid_t parent;     /* of a fork; the process itself for a new thread */
    uint64_t address; /* of a tick, or where mapped code starts */
    /* The rest is for mapped code. */
    uint64_t size;
    uint64_t offset;
    char *path;
    char *build_id; /* in hex; or NULL */
} ph_timer_event;

/* Gets the events in the order in which they happened. What a running process has mapped already
 * comes first. */
typedef void (*ph_timer_sink)(void *closure, const ph_timer_event *event);

typedef struct ph_timer ph_timer;

/* Runs nothing yet. NULL where sampling is not possible, with a reason to free(). */
ph_timer *ph_timer_open(const ph_targets *targets, uint64_t frequency, ph_timer_sink sink,
                        void *closure, char **why);

/* As ph_watch_run(), and frees the timer. *lost counts the events that the kernel had no room for.
 */
int ph_timer_run(ph_timer *timer, int *status, uint64_t *lost);

#endif
