/* scratch.h: the temporary directory of one collection, and the tool that is at work in it.
 *
 * A signal that ends this program ends the tool and removes the directory, so there is only one of
 * each at a time. Each function reports its own failure. */
#ifndef PH_CLI_COLLECT_SCRATCH_H
#define PH_CLI_COLLECT_SCRATCH_H

#include <stdbool.h>
#include <stdio.h>

typedef enum {
    PH_SCRATCH_RECORDING,
    PH_SCRATCH_SAMPLES, /* what llvm-profgen reads */
    PH_SCRATCH_FRAGMENT,
    PH_SCRATCH_LOG, /* what the last tool said */
    PH_SCRATCH_FILES
} ph_scratch_file;

bool ph_scratch_open(void);
const char *ph_scratch_path(ph_scratch_file file);
void ph_scratch_close(bool keep_recording);

/* In these three, argv[0] is looked up in PATH. */

/* Runs the tool with its output in the log. Returns whether it succeeded. */
bool ph_tool_run(const char *const *argv);

/* The same, but hands its standard output to `read`, and shows the log if the tool fails. */
bool ph_tool_read(const char *const *argv, bool (*read)(void *closure, FILE *output),
                  void *closure);

/* Runs it on this program's own streams, and passes the first SIGINT on to it. Returns its wait
 * status, which is 0 after that signal, or -1 if it cannot start. */
int ph_tool_run_in_foreground(const char *const *argv);

bool ph_tool_said(const char *part);
void ph_tool_show_log(const char *tool);

#endif
