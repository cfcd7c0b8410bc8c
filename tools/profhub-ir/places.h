/* places.h: the source locations of instructions. */
#ifndef PH_TOOLS_PROFHUB_IR_PLACES_H
#define PH_TOOLS_PROFHUB_IR_PLACES_H

#include "tools/profhub-ir/reader.h"

/* Adds scope 0 if the function has debug information. */
void ph_ir_begin_places(ph_ir_reader *reader);

/* False if the instruction has no line. */
bool ph_ir_place_of(ph_ir_reader *reader, LLVMValueRef instruction, ph_place *out);

/* Adds the block's sample points. */
void ph_ir_read_sample_points(ph_ir_reader *reader, uint32_t block);

#endif
