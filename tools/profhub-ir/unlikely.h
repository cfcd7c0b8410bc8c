/* unlikely.h: edges of a loop that are seldom taken twice in a row. */
#ifndef PH_TOOLS_PROFHUB_IR_UNLIKELY_H
#define PH_TOOLS_PROFHUB_IR_UNLIKELY_H

#include "tools/profhub-ir/reader.h"

/* Marks those edges in reader->cfg. */
void ph_ir_find_unlikely_edges(ph_ir_reader *reader);

#endif
