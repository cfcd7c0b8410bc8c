/* launch.h: a command that is started, and then waits until it is told to run. */
#ifndef PH_CLI_TRACE_LAUNCH_H
#define PH_CLI_TRACE_LAUNCH_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    pid_t process;
    int channel;
} ph_launch;

/* Before any other thread runs. `argv` ends with NULL. Both return 0 or an errno. */
int ph_launch_prepare(ph_launch *launch, const char *const *argv);
int ph_launch_run(ph_launch *launch);

/* For one that was never told to run. */
void ph_launch_cancel(ph_launch *launch);

#endif
