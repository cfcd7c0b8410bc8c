/* top_down.c: the order in which LLVM's inliners visit functions.
 *
 * Tarjan's search finds the cycles, callees first. Within one, a maximum spanning tree decides who
 * counts as the caller. Nothing here recurses, as a chain of calls may be of any length. */
#include "query/graph.h"

#include <stdlib.h>

enum { UNSEEN = 0 };
#define FINISHED UINT32_MAX

typedef struct {
    uint32_t number; /* UNSEEN, its turn in the search, or FINISHED */
    uint32_t lowest;
    size_t next_edge;

    uint32_t cycle; /* the number of its cycle's first function */
    uint32_t group; /* towards the root of its part of the spanning tree */
    uint32_t tree_callers;
    bool queued;
} visit;

typedef struct {
    const ph_graph *graph;
    visit *visits;
    bool *in_tree; /* by edge */
    uint32_t turns;
    ph_id_list path;
    ph_id_list open; /* seen, and in no finished cycle */
    PH_ARRAY(size_t) inner_edges;
    uint32_t *order; /* filled from its end */
} search;

static uint32_t group_of(visit *visits, uint32_t function)
{
    while (visits[function].group != function)
        function = visits[function].group = visits[visits[function].group].group;
    return function;
}

/* Ties go to the caller that the search met later, then to the callee's name. */
static int compare_heavier(const void *left, const void *right, void *closure)
{
    const search *s = closure;
    const ph_graph_edge *a = &s->graph->edges.items[*(const size_t *)left];
    const ph_graph_edge *b = &s->graph->edges.items[*(const size_t *)right];
    if (a->weight != b->weight)
        return ph_compare(b->weight, a->weight);
    int order = ph_compare(s->visits[b->caller].number, s->visits[a->caller].number);
    return order ? order : ph_compare(a->callee, b->callee);
}

static bool span_cycle(search *s, const uint32_t *members, size_t count)
{
    const ph_graph *graph = s->graph;
    visit *visits = s->visits;
    s->inner_edges.count = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t e = graph->first_edge[members[i]]; e < graph->first_edge[members[i] + 1]; e++) {
            if (visits[graph->edges.items[e].callee].cycle == visits[members[i]].cycle &&
                !PH_PUSH(&s->inner_edges, e))
                return false;
        }
    }
    PH_SORT(&s->inner_edges, compare_heavier, s);
    for (size_t i = 0; i < s->inner_edges.count; i++) {
        const ph_graph_edge *edge = &graph->edges.items[s->inner_edges.items[i]];
        uint32_t from = group_of(visits, edge->caller);
        uint32_t to = group_of(visits, edge->callee);
        if (from != to) {
            visits[from].group = to;
            visits[edge->callee].tree_callers++;
            s->in_tree[s->inner_edges.items[i]] = true;
        }
    }
    return true;
}

/* Breadth-first along the tree, each function after all its callers there. */
static void walk_tree(search *s, uint32_t *queue)
{
    const ph_graph *graph = s->graph;
    size_t count = 0;
    for (size_t i = 0; i < s->inner_edges.count; i++) {
        uint32_t caller = graph->edges.items[s->inner_edges.items[i]].caller;
        if (!s->visits[caller].queued && !s->visits[caller].tree_callers)
            queue[count++] = caller;
        s->visits[caller].queued = true;
    }
    for (size_t at = 0; at < count; at++) {
        for (size_t e = graph->first_edge[queue[at]]; e < graph->first_edge[queue[at] + 1]; e++) {
            uint32_t callee = graph->edges.items[e].callee;
            if (s->in_tree[e] && --s->visits[callee].tree_callers == 0)
                queue[count++] = callee;
        }
    }
}

static bool finish_cycle(search *s, uint32_t first)
{
    size_t end = s->open.count;
    uint32_t member;
    do {
        member = s->open.items[--s->open.count];
        s->visits[member].cycle = s->visits[first].number;
    } while (member != first);

    const uint32_t *members = s->open.items + s->open.count;
    size_t count = end - s->open.count;
    s->order -= count;
    *s->order = first;
    if (count > 1) {
        if (!span_cycle(s, members, count))
            return false;
        walk_tree(s, s->order);
    }
    for (size_t i = 0; i < count; i++)
        s->visits[members[i]].number = FINISHED;
    return true;
}

static bool enter(search *s, uint32_t function)
{
    s->turns++;
    s->visits[function] = (visit){.number = s->turns,
                                  .lowest = s->turns,
                                  .next_edge = s->graph->first_edge[function],
                                  .group = function};
    return PH_PUSH(&s->path, function) && PH_PUSH(&s->open, function);
}

static void lower(visit *function, uint32_t number)
{
    function->lowest = number < function->lowest ? number : function->lowest;
}

static bool search_from(search *s, uint32_t start)
{
    bool going = enter(s, start);
    while (going && s->path.count) {
        uint32_t function = s->path.items[s->path.count - 1];
        visit *here = &s->visits[function];
        if (here->next_edge < s->graph->first_edge[function + 1]) {
            uint32_t callee = s->graph->edges.items[here->next_edge++].callee;
            if (s->visits[callee].number == UNSEEN)
                going = enter(s, callee);
            else
                lower(here, s->visits[callee].number);
            continue;
        }
        if (--s->path.count)
            lower(&s->visits[s->path.items[s->path.count - 1]], here->lowest);
        if (here->lowest == here->number)
            going = finish_cycle(s, function);
    }
    return going;
}

bool ph_graph_top_down(const ph_graph *graph, ph_id_list *order)
{
    size_t count = graph->names.count;
    if (!PH_RESERVE(order, count + 1))
        return false;
    search s = {.graph = graph,
                .visits = calloc(count + 1, sizeof *s.visits),
                .in_tree = calloc(graph->edges.count + 1, sizeof *s.in_tree),
                .order = order->items + count};
    bool ordered = s.visits && s.in_tree;
    for (uint32_t function = 0; ordered && function < count; function++)
        ordered = s.visits[function].number != UNSEEN || search_from(&s, function);
    order->count = ordered ? count : 0;
    free(s.visits);
    free(s.in_tree);
    free(s.path.items);
    free(s.open.items);
    free(s.inner_edges.items);
    return ordered;
}
