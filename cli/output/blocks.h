/* blocks.h: one function of a reply about blocks, for people or for Graphviz. */
#ifndef PH_CLI_OUTPUT_BLOCKS_H
#define PH_CLI_OUTPUT_BLOCKS_H

#include <json.h>

void ph_blocks_print(json_object *function);
void ph_blocks_print_dot(json_object *function);

#endif
