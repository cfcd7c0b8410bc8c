/* flow.h: directed graphs as lists of neighbours, and their dominators.
 *
 * Nothing in lib/cfg recurses over a graph. Functions that return a bool return false when out of
 * memory, and their result is to be cleared either way. */
#ifndef PH_CFG_FLOW_H
#define PH_CFG_FLOW_H

#include "base/count.h"
#include "cfg/cfg.h"

/* The neighbours of node n are to[first[n]] up to to[first[n + 1]], with repeats. */
typedef struct {
    uint32_t count;
    uint32_t *first;
    uint32_t *to;
} ph_flow;

/* Has room for the nodes and edges, and `first` zeroed. */
bool ph_flow_allocate(ph_flow *out, size_t nodes, size_t edges);

/* An index into `to` is also one into the graph's edges. */
bool ph_flow_of_cfg(const ph_cfg *cfg, ph_flow *out);

bool ph_flow_reverse(const ph_flow *flow, ph_flow *out);

/* A copy with one node more, the last, which leads to the `roots`; or to all, if that is NULL. */
bool ph_flow_with_root(const ph_flow *flow, const bool *roots, ph_flow *out);

/* Gives `label` to `start` and to all that it leads to by way of nodes whose label is PH_NONE.
 * Lists those in `found`, and returns how many they are. */
uint32_t ph_flow_flood(const ph_flow *flow, uint32_t start, uint32_t label, uint32_t *labels,
                       uint32_t *found);

void ph_flow_clear(ph_flow *flow);

/* A few of LLVM's searches take quadratic time on contrived graphs. Ours go the same way for as
 * many steps as this allows, and then settle for what they have. */
typedef struct {
    uint64_t steps;
} ph_patience;

static inline ph_patience ph_patience_for(const ph_flow *flow)
{
    return (ph_patience){(1 << 20) + 16 * ((uint64_t)flow->count + flow->first[flow->count])};
}

/* False once it has run out. */
static inline bool ph_patience_spend(ph_patience *patience, uint64_t steps)
{
    patience->steps = ph_count_less(patience->steps, steps);
    return patience->steps > 0;
}

/* A depth-first search that takes neighbours in their order. */
typedef struct {
    uint32_t reached;
    uint32_t *preorder;          /* `reached` nodes */
    uint32_t *reverse_postorder; /* likewise */
    uint32_t *number;            /* by node: its place in `preorder`, or PH_NONE */
    uint32_t *parent;            /* by node; PH_NONE for the root */
} ph_search;

bool ph_search_from(const ph_flow *flow, uint32_t root, ph_search *out);
void ph_search_clear(ph_search *search);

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

/* The end of a chain of leaders, each of which starts as its own. Shortens the chain. */
static inline uint32_t ph_leader_of(uint32_t *leaders, uint32_t member)
{
    while (leaders[member] != member)
        member = leaders[member] = leaders[leaders[member]];
    return member;
}

/* The dominator tree of what a search reached, given the flow's reverse. */
bool ph_dominators_find(const ph_search *search, const ph_flow *predecessors, ph_tree *out);

#endif
