/* facts.c: what the heuristics for branch probabilities ask of blocks and edges. */
#include "cli/ir/reader.h"

void ph_ir_read_facts(ph_ir_reader *reader)
{
    (void)reader;
}
