/* function.h: from a function of LLVM's to a ph_cfg. */
#ifndef PH_TOOLS_PROFHUB_IR_FUNCTION_H
#define PH_TOOLS_PROFHUB_IR_FUNCTION_H

#include "tools/profhub-ir/reader.h"

/* Fills reader->cfg from reader->function. ph_ir_finish_function() makes way for the next. */
void ph_ir_read_function(ph_ir_reader *reader);
void ph_ir_finish_function(ph_ir_reader *reader);

#endif
