/* flow.h: a control-flow graph as a ph_digraph, and its dominators.
 *
 * Nothing in lib/cfg recurses over a graph. Functions that return a bool return false when out of
 * memory, and their result is to be cleared either way. */
#ifndef PH_CFG_FLOW_H
#define PH_CFG_FLOW_H

#include "base/count.h"
#include "base/digraph.h"
#include "cfg/cfg.h"

/* An index into `to` is also one into the graph's edges. */
bool ph_digraph_of_cfg(const ph_cfg *cfg, ph_digraph *out);

/* A few of LLVM's searches take quadratic time on contrived graphs. Ours go the same way for as
 * many steps as this allows, and then settle for what they have. */
typedef struct {
    uint64_t steps;
} ph_step_budget;

static inline ph_step_budget ph_step_budget_for(const ph_digraph *flow)
{
    return (ph_step_budget){(1 << 20) + 16 * ((uint64_t)flow->count + flow->first[flow->count])};
}

/* False once the budget has run out. */
static inline bool ph_step_budget_spend(ph_step_budget *budget, uint64_t steps)
{
    budget->steps = ph_count_less(budget->steps, steps);
    return budget->steps > 0;
}

/* A forest that tells ancestors in constant time. */
typedef struct {
    uint32_t *parent; /* by node; PH_NONE for a root, and for a node that is not in it */
    uint32_t *enter;
    uint32_t *size; /* of its subtree; 0 if it is not in the forest */
} ph_tree;

bool ph_tree_allocate(ph_tree *out, size_t nodes);

/* Given the parents, and the forest's nodes in an order that has parents first. */
void ph_tree_number(ph_tree *tree, const uint32_t *order, uint32_t count);

/* Whether `upper` is `lower` or an ancestor of it. */
static inline bool ph_tree_covers(const ph_tree *tree, uint32_t upper, uint32_t lower)
{
    return tree->size[lower] && tree->enter[lower] - tree->enter[upper] < tree->size[upper];
}

void ph_tree_clear(ph_tree *tree);

/* The dominator tree of what a search reached, given the flow's reverse. */
bool ph_dominators_find(const ph_search *search, const ph_digraph *predecessors, ph_tree *out);

#endif
