/* fragments.h: a table of single fragments. */
#ifndef PH_CLI_OUTPUT_FRAGMENTS_H
#define PH_CLI_OUTPUT_FRAGMENTS_H

#include <json.h>

/* Prints the reply's "fragments". */
void ph_fragments_print(json_object *reply);

#endif
