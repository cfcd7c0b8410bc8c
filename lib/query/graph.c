#include "query/graph.h"

#include "model/children.h"
#include "model/estimate.h"

#include <assert.h>
#include <stdlib.h>

/* Until the functions are numbered, edges are between name ids. */
static bool add_calls_of(ph_graph *graph, const ph_profile *profile, const ph_node *caller)
{
    PH_EACH_ENTRY (entry, caller) {
        if (entry->kind != PH_TARGET && entry->kind != PH_INLINEE)
            continue;
        bool inlined = entry->kind == PH_INLINEE;
        uint64_t weight = inlined ? ph_head_estimate(profile, entry->inlinee, NULL) : entry->count;
        if (!PH_PUSH(&graph->edges, (ph_graph_edge){caller->name, entry->name, weight, false}) ||
            (inlined && !add_calls_of(graph, profile, entry->inlinee)))
            return false;
    }
    return true;
}

/* With contexts, LLVM ignores a call target that has no context of its own. */
static bool add_call_to(ph_graph *graph, const ph_profile *profile, const ph_context *callee)
{
    const ph_context *caller = &profile->contexts.items[callee->parent];
    uint64_t weight =
        caller->record && callee->record
            ? ph_context_call_count(profile, caller->record, callee->site, callee->record)
            : 0;
    return PH_PUSH(&graph->edges, (ph_graph_edge){caller->name, callee->name, weight, false});
}

/* Sets a function's mark to 1. */
static bool collect(ph_graph *graph, const ph_profile *profile, uint32_t *marks)
{
    bool *live = ph_contexts_in_use(&profile->contexts);
    bool collected = live != NULL;
    for (size_t i = 0; collected && i < profile->contexts.count; i++) {
        const ph_context *context = &profile->contexts.items[i];
        if (!live[i])
            continue;
        marks[context->name] = 1;
        if (!(profile->flags & PH_CONTEXTS))
            collected = add_calls_of(graph, profile, ph_profile_record_in_turn(profile, i));
        else if (context->parent != PH_NONE)
            collected = add_call_to(graph, profile, context);
    }
    for (size_t i = 0; collected && i < profile->estimated_calls.count; i++) {
        const ph_estimated_call *call = &profile->estimated_calls.items[i];
        collected = PH_PUSH(&graph->edges,
                            (ph_graph_edge){call->caller->name, call->callee, call->count, true});
    }
    for (size_t i = 0; i < graph->edges.count; i++)
        marks[graph->edges.items[i].callee] = 1;
    free(live);
    return collected;
}

static int compare_names(const void *a, const void *b, void *names)
{
    const ph_name *items = names;
    return ph_name_compare(&items[*(const uint32_t *)a], &items[*(const uint32_t *)b]);
}

/* Turns the marks into places. */
static bool number_functions(ph_graph *graph, const ph_profile *profile, uint32_t *places)
{
    for (uint32_t name = 0; name < profile->names.count; name++) {
        if (places[name] && !PH_PUSH(&graph->names, name))
            return false;
    }
    PH_SORT(&graph->names, compare_names, profile->names.items);
    for (uint32_t i = 0; i < graph->names.count; i++)
        places[graph->names.items[i]] = i;
    for (size_t i = 0; i < graph->edges.count; i++) {
        ph_graph_edge *edge = &graph->edges.items[i];
        edge->caller = places[edge->caller];
        edge->callee = places[edge->callee];
    }
    return true;
}

static int compare_ends(const void *left, const void *right, void *unused)
{
    (void)unused;
    const ph_graph_edge *a = left;
    const ph_graph_edge *b = right;
    return ph_compare((uint64_t)a->caller << 32 | a->callee, (uint64_t)b->caller << 32 | b->callee);
}

bool ph_graph_sum_edges(ph_graph *graph, uint64_t min_weight)
{
    graph->first_edge = calloc(graph->names.count + 1, sizeof *graph->first_edge);
    if (!graph->first_edge)
        return false;
    PH_SORT(&graph->edges, compare_ends, NULL);
    ph_graph_edge *edges = graph->edges.items;
    size_t kept = 0;
    for (size_t at = 0; at < graph->edges.count;) {
        ph_graph_edge sum = edges[at++];
        for (; at < graph->edges.count && compare_ends(&sum, &edges[at], NULL) == 0; at++) {
            sum.weight = ph_count_add(sum.weight, edges[at].weight);
            sum.estimated |= edges[at].estimated;
        }
        assert(sum.caller < graph->names.count && sum.callee < graph->names.count);
        if (sum.weight >= min_weight) {
            edges[kept++] = sum;
            graph->first_edge[sum.caller + 1]++;
        }
    }
    graph->edges.count = kept;
    for (size_t i = 0; i < graph->names.count; i++)
        graph->first_edge[i + 1] += graph->first_edge[i];
    return true;
}

bool ph_graph_build(const ph_profile *profile, uint64_t min_weight, ph_graph *out)
{
    *out = (ph_graph){0};
    uint32_t *places = calloc(profile->names.count + 1, sizeof *places);
    bool built = places && collect(out, profile, places) &&
                 number_functions(out, profile, places) && ph_graph_sum_edges(out, min_weight);
    free(places);
    return built;
}

void ph_graph_clear(ph_graph *graph)
{
    free(graph->names.items);
    free(graph->edges.items);
    free(graph->first_edge);
    *graph = (ph_graph){0};
}

static bool mark_callees(const ph_graph *graph, uint32_t focus, uint64_t depth, bool *near)
{
    ph_id_list queue = {0};
    bool *seen = calloc(graph->names.count, sizeof *seen);
    bool allocated = seen && PH_PUSH(&queue, focus);
    near[focus] = true;
    for (size_t at = 0; allocated && at < queue.count && depth > 0; depth--) {
        for (size_t level_end = queue.count; allocated && at < level_end; at++) {
            uint32_t caller = queue.items[at];
            for (size_t i = graph->first_edge[caller]; i < graph->first_edge[caller + 1]; i++) {
                uint32_t callee = graph->edges.items[i].callee;
                allocated = allocated && (seen[callee] || PH_PUSH(&queue, callee));
                seen[callee] = near[callee] = true;
            }
        }
    }
    free(queue.items);
    free(seen);
    return allocated;
}

bool *ph_graph_near(const ph_graph *graph, uint32_t focus, uint64_t depth)
{
    assert(focus < graph->names.count);
    ph_graph reversed = {.names.count = graph->names.count};
    bool *near = calloc(graph->names.count, sizeof *near);
    bool marked = near != NULL;
    for (size_t i = 0; marked && i < graph->edges.count; i++) {
        ph_graph_edge edge = graph->edges.items[i];
        marked = PH_PUSH(&reversed.edges, (ph_graph_edge){edge.callee, edge.caller, 0, false});
    }
    marked = marked && ph_graph_sum_edges(&reversed, 0) &&
             mark_callees(graph, focus, depth, near) && mark_callees(&reversed, focus, depth, near);
    ph_graph_clear(&reversed);
    if (marked)
        return near;
    free(near);
    return NULL;
}
