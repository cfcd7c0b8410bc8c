/* postdominators.h: a graph's post-dominators, with LLVM's choice of roots. */
#ifndef PH_CFG_POSTDOMINATORS_H
#define PH_CFG_POSTDOMINATORS_H

#include "cfg/shape.h"

/* The tree's root is one node past the blocks. It follows each block that has no successor, and in
 * each cycle that has no way out, the block that LLVM would pick. */
bool ph_postdominators_find(const ph_shape *shape, const ph_components *cycles, ph_tree *out);

#endif
