/* blocks.h: a function's blocks as JSON, from the daemon or straight from a file of IR. */
#ifndef PH_PROTO_BLOCKS_H
#define PH_PROTO_BLOCKS_H

#include "cfg/blocks.h"
#include "common/json.h"

/* By ph_rules; ends with NULL. */
extern const char *const ph_rule_set_names[];

/* Lists the `top` most frequent blocks in the function's order; 0 is all. */
void append_blocks(json_object *functions, const ph_blocks *blocks, size_t top);

#endif
