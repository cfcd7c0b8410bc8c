/* shape.h: a graph's order, dominators and natural loops. */
#ifndef PH_CFG_SHAPE_H
#define PH_CFG_SHAPE_H

#include "cfg/flow.h"

/* A loop goes by its header's block number. Unreachable blocks are in no tree and no loop. */
typedef struct {
    ph_digraph successors;
    ph_digraph predecessors;
    ph_search search; /* from the entry */
    ph_tree dominators;
    ph_tree loops;  /* of the headers, by nesting */
    uint32_t *loop; /* by block: its innermost one, or PH_NONE */
} ph_shape;

/* False when out of memory. Clear the shape either way. */
bool ph_shape_find(const ph_cfg *cfg, ph_shape *out);
void ph_shape_clear(ph_shape *shape);

static inline bool ph_loop_contains(const ph_shape *shape, uint32_t loop, uint32_t block)
{
    return shape->loop[block] != PH_NONE && ph_tree_covers(&shape->loops, loop, shape->loop[block]);
}

#endif
