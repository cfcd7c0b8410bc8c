/* cycles.h: a graph's strongly connected components, and its post-dominators, which need them. */
#ifndef PH_CFG_CYCLES_H
#define PH_CFG_CYCLES_H

#include "cfg/shape.h"

/* Of all blocks, dead ones too. A block that is in no cycle is a component by itself. */
typedef struct {
    uint32_t *component; /* by block */
    ph_flow members;     /* from a component to its blocks */
} ph_cycles;

bool ph_cycles_find(const ph_shape *shape, ph_cycles *out);
void ph_cycles_clear(ph_cycles *cycles);

/* The tree's root is one node past the blocks. It follows each block that has no successor, and in
 * each cycle that has no way out, the block that LLVM would pick. */
bool ph_postdominators_find(const ph_shape *shape, const ph_cycles *cycles, ph_tree *out);

#endif
