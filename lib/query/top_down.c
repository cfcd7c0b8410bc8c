/* top_down.c: the order in which LLVM's inliners visit functions.
 *
 * The strongly connected components come callers first. Within a cycle, a maximum spanning tree
 * decides which function counts as the caller. */
#include "base/digraph.h"
#include "query/graph.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    const ph_graph *graph;
    ph_components cycles;
    uint32_t *leaders;      /* by function: towards the root of its part of the spanning tree */
    uint32_t *tree_callers; /* by function */
    bool *queued;           /* by function */
    bool *in_tree;          /* by edge */
    PH_ARRAY(size_t) inner_edges; /* of the cycle in hand */
} sorter;

static bool find_cycles(const ph_graph *graph, ph_components *out)
{
    ph_digraph calls = {0};
    ph_digraph reversed = {0};
    bool found = graph->edges.count + graph->names.count < UINT32_MAX &&
                 ph_digraph_allocate(&calls, graph->names.count, graph->edges.count);
    for (size_t i = 0; found && i <= graph->names.count; i++)
        calls.first[i] = (uint32_t)graph->first_edge[i];
    for (size_t i = 0; found && i < graph->edges.count; i++)
        calls.to[i] = graph->edges.items[i].callee;
    found = found && ph_digraph_reverse(&calls, &reversed) &&
            ph_components_find(&calls, &reversed, out);
    ph_digraph_clear(&reversed);
    ph_digraph_clear(&calls);
    return found;
}

/* Ties go to the caller that the search met later, then to the callee's name. */
static int compare_heavier(const void *left, const void *right, void *closure)
{
    const sorter *s = closure;
    const ph_graph_edge *a = &s->graph->edges.items[*(const size_t *)left];
    const ph_graph_edge *b = &s->graph->edges.items[*(const size_t *)right];
    if (a->weight != b->weight)
        return ph_compare(b->weight, a->weight);
    int order = ph_compare(s->cycles.number[b->caller], s->cycles.number[a->caller]);
    return order ? order : ph_compare(a->callee, b->callee);
}

static bool span_cycle(sorter *s, const uint32_t *members, size_t count)
{
    const ph_graph *graph = s->graph;
    const uint32_t *component = s->cycles.component;
    s->inner_edges.count = 0;
    for (size_t i = 0; i < count; i++) {
        s->leaders[members[i]] = members[i];
        for (size_t e = graph->first_edge[members[i]]; e < graph->first_edge[members[i] + 1]; e++) {
            if (component[graph->edges.items[e].callee] == component[members[i]] &&
                !PH_PUSH(&s->inner_edges, e))
                return false;
        }
    }
    PH_SORT(&s->inner_edges, compare_heavier, s);
    for (size_t i = 0; i < s->inner_edges.count; i++) {
        const ph_graph_edge *edge = &graph->edges.items[s->inner_edges.items[i]];
        uint32_t from = ph_leader_of(s->leaders, edge->caller);
        uint32_t to = ph_leader_of(s->leaders, edge->callee);
        if (from != to) {
            s->leaders[from] = to;
            s->tree_callers[edge->callee]++;
            s->in_tree[s->inner_edges.items[i]] = true;
        }
    }
    return true;
}

/* Breadth-first along the tree, each function after all its callers there. Returns how many
 * functions it has queued. */
static size_t walk_tree(sorter *s, uint32_t *queue)
{
    const ph_graph *graph = s->graph;
    size_t count = 0;
    for (size_t i = 0; i < s->inner_edges.count; i++) {
        uint32_t caller = graph->edges.items[s->inner_edges.items[i]].caller;
        if (!s->queued[caller] && !s->tree_callers[caller])
            queue[count++] = caller;
        s->queued[caller] = true;
    }
    for (size_t at = 0; at < count; at++) {
        for (size_t e = graph->first_edge[queue[at]]; e < graph->first_edge[queue[at] + 1]; e++) {
            uint32_t callee = graph->edges.items[e].callee;
            if (s->in_tree[e] && --s->tree_callers[callee] == 0)
                queue[count++] = callee;
        }
    }
    return count;
}

static bool sort_functions(sorter *s, uint32_t *order)
{
    const ph_digraph *members = &s->cycles.members;
    for (uint32_t cycle = 0; cycle < members->count; cycle++) {
        uint32_t first = members->first[cycle];
        size_t count = members->first[cycle + 1] - first;
        order[first] = members->to[first];
        if (count == 1)
            continue;
        if (!span_cycle(s, members->to + first, count))
            return false;
        size_t queued = walk_tree(s, order + first);
        assert(queued == count);
    }
    return true;
}

bool ph_graph_top_down(const ph_graph *graph, ph_id_list *order)
{
    size_t count = graph->names.count;
    sorter s = {.graph = graph,
                .leaders = calloc(count + 1, sizeof *s.leaders),
                .tree_callers = calloc(count + 1, sizeof *s.tree_callers),
                .queued = calloc(count + 1, sizeof *s.queued),
                .in_tree = calloc(graph->edges.count + 1, sizeof *s.in_tree)};
    bool ordered = s.leaders && s.tree_callers && s.queued && s.in_tree &&
                   PH_RESERVE(order, count + 1) && find_cycles(graph, &s.cycles) &&
                   sort_functions(&s, order->items);
    order->count = ordered ? count : 0;
    ph_components_clear(&s.cycles);
    free(s.leaders);
    free(s.tree_callers);
    free(s.queued);
    free(s.in_tree);
    free(s.inner_edges.items);
    return ordered;
}
