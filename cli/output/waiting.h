/* waiting.h: the samples that wait for a binary, in the replies of `list` and `stats`. */
#ifndef PH_CLI_OUTPUT_WAITING_H
#define PH_CLI_OUTPUT_WAITING_H

#include "cli/output/json.h"

/* Prints the reply's "waiting" as a table after an empty line, unless there are none. */
void ph_print_waiting(json_object *reply);

#endif
