/* facts.h: the facts that branch probabilities are estimated from. */
#ifndef PH_TOOLS_PROFHUB_IR_FACTS_H
#define PH_TOOLS_PROFHUB_IR_FACTS_H

#include "tools/profhub-ir/reader.h"

/* Sets what the heuristics ask of blocks and edges, once those are all there. */
void ph_ir_read_facts(ph_ir_reader *reader);

#endif
