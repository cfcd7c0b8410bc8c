/* message.h: lines for people. File names and replies come from outside, so whatever is not
 * printable UTF-8 is written as \xNN. */
#ifndef PH_CLI_OUTPUT_MESSAGE_H
#define PH_CLI_OUTPUT_MESSAGE_H

#include "base/bytes.h"

#include <stdbool.h>

/* Returns a string to free(). */
char *ph_printable(const char *text);

/* One line on standard output. */
void ph_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* One line on standard error, after "profhub: ". */
void ph_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* From now on this thread's ph_complain() prints nothing, and `last` holds its latest message.
 * NULL ends that. Returns the buffer that it replaces, or NULL. */
ph_buffer *ph_complaints_divert(ph_buffer *last);

/* False once a write to standard output has failed. */
bool ph_stdout_flush(void);

/* The same, and reports the failure. */
bool ph_stdout_finish(void);

#endif
