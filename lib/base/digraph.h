/* digraph.h: directed graphs as lists of neighbours, and searches over them.
 *
 * Nothing here recurses, as a path may be of any length. Functions that return a bool return false
 * when out of memory, and their result is to be cleared either way. */
#ifndef PH_BASE_DIGRAPH_H
#define PH_BASE_DIGRAPH_H

#include "base/index.h"

/* The neighbours of node n are to[first[n]] up to to[first[n + 1]], with repeats. */
typedef struct {
    uint32_t count;
    uint32_t *first;
    uint32_t *to;
} ph_digraph;

/* Allocates the arrays for so many nodes and edges, zeroed. */
bool ph_digraph_allocate(ph_digraph *out, size_t nodes, size_t edges);

bool ph_digraph_reverse(const ph_digraph *graph, ph_digraph *out);

/* A copy with one node more, the last, which leads to the `roots`; or to all, if that is NULL. */
bool ph_digraph_with_root(const ph_digraph *graph, const bool *roots, ph_digraph *out);

/* Gives `label` to `start` and to all that it leads to by way of nodes whose label is PH_NONE.
 * Lists those in `found`, and returns how many they are. */
uint32_t ph_digraph_flood(const ph_digraph *graph, uint32_t start, uint32_t label, uint32_t *labels,
                          uint32_t *found);

void ph_digraph_clear(ph_digraph *graph);

/* A depth-first search that takes neighbours in their order. */
typedef struct {
    uint32_t reached;
    uint32_t *preorder;          /* `reached` nodes */
    uint32_t *reverse_postorder; /* likewise */
    uint32_t *number;            /* by node: its place in `preorder`, or PH_NONE */
    uint32_t *parent;            /* by node; PH_NONE for the root */
} ph_search;

bool ph_search_from(const ph_digraph *graph, uint32_t root, ph_search *out);
void ph_search_clear(ph_search *search);

/* The strongly connected components. A node that is in no cycle is a component by itself.
 *
 * A depth-first search that starts from each node in turn sets the order, which is the reverse of
 * that in which LLVM's scc_iterator finds them: an edge never leads to an earlier component. */
typedef struct {
    uint32_t *component; /* by node */
    uint32_t *number;    /* by node: rises with the order in which the search met the nodes */
    ph_digraph members;  /* from a component to its nodes, starting with the lowest `number` */
} ph_components;

/* `reversed` is the graph's reverse. */
bool ph_components_find(const ph_digraph *graph, const ph_digraph *reversed, ph_components *out);
void ph_components_clear(ph_components *components);

/* The end of a chain of leaders, each of which starts as its own. Shortens the chain. */
static inline uint32_t ph_leader_of(uint32_t *leaders, uint32_t member)
{
    while (leaders[member] != member)
        member = leaders[member] = leaders[leaders[member]];
    return member;
}

#endif
