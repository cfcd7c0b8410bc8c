/* tool.h: the one tool that is at work in a collection, and its log in the scratch directory.
 *
 * argv[0] is looked up in PATH. A tool that cannot start is reported. */
#ifndef PH_CLI_CONVERT_TOOL_H
#define PH_CLI_CONVERT_TOOL_H

#include <stdbool.h>
#include <stdio.h>

/* Runs the tool with its output in the log. Returns whether it succeeded. */
bool ph_tool_run(const char *const *argv);

/* The same, but hands its standard output to `read`, and shows the log if the tool fails. */
bool ph_tool_read(const char *const *argv, bool (*read)(void *closure, FILE *output),
                  void *closure);

/* Runs it on this program's own streams. Returns its wait status, which is 0 after
 * ph_tool_interrupt(), or -1 if it cannot start. */
int ph_tool_run_in_foreground(const char *const *argv);

/* The wait status of the last tool: -1 if it could not start, and 0 before the first. */
int ph_tool_last_status(void);

bool ph_tool_said(const char *part);
void ph_tool_show_log(const char *tool);

/* For signal handlers. Only a tool in the foreground takes an interrupt, and only one. */
bool ph_tool_interrupt(void);
void ph_tool_terminate(void);

#endif
