/* graph.h: LLVM's profiled call graph, and the top-down order in which it inlines. */
#ifndef PH_QUERY_GRAPH_H
#define PH_QUERY_GRAPH_H

#include "model/merge.h"

/* Between two functions, by their places in ph_graph.names. */
typedef struct {
    uint32_t caller;
    uint32_t callee;
    uint64_t weight;
    bool estimated; /* in part at least, from a control-flow graph */
} ph_graph_edge;

/* Functions that return a bool return false when out of memory. */
typedef struct {
    ph_id_list names;              /* the functions' name ids, sorted by name */
    PH_ARRAY(ph_graph_edge) edges; /* one for each pair, by caller and then callee */
    size_t *first_edge;            /* for each function, and one past the last */
} ph_graph;

/* Leaves out edges lighter than `min_weight`. Clear the graph whatever this returns. */
bool ph_graph_build(const ph_profile *profile, uint64_t min_weight, ph_graph *out);
void ph_graph_clear(ph_graph *graph);

/* Finishes a graph whose names and edges the caller has listed, the edges in any order. */
bool ph_graph_sum_edges(ph_graph *graph, uint64_t min_weight);

/* Fills an empty list with all functions, callers first. Within a cycle, heavy calls come first. */
bool ph_graph_top_down(const ph_graph *graph, ph_id_list *order);

/* Marks what `focus` reaches, and what reaches it, in at most `depth` calls. Returns an array to
 * free(), or NULL. */
bool *ph_graph_near(const ph_graph *graph, uint32_t focus, uint64_t depth);

#endif
