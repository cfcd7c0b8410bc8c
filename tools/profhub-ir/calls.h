/* calls.h: the calls that a block makes. */
#ifndef PH_TOOLS_PROFHUB_IR_CALLS_H
#define PH_TOOLS_PROFHUB_IR_CALLS_H

#include "tools/profhub-ir/reader.h"

/* Adds the block's calls. */
void ph_ir_read_calls(ph_ir_reader *reader, uint32_t block);

#endif
