/* conditions.h: the comparison that a block branches on. */
#ifndef PH_TOOLS_PROFHUB_IR_CONDITIONS_H
#define PH_TOOLS_PROFHUB_IR_CONDITIONS_H

#include "tools/profhub-ir/reader.h"

/* The icmp or fcmp that the block branches on, or NULL. */
LLVMValueRef ph_ir_comparison_of(const ph_ir_reader *reader, uint32_t block);

/* Sets the block's test, its constant and the facts about its left operand. */
void ph_ir_read_test(ph_ir_reader *reader, uint32_t number);

#endif
