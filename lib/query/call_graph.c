/* call_graph.c: the part of the call graph that a caller asks for, with names in place of ids. */
#include "base/error.h"
#include "base/options.h"
#include "query/graph.h"
#include "query/subject.h"

#include <profhub/query.h>

#include <stdlib.h>

/* Returns a mark for each function, to free(); or NULL. A focus may be missing from the graph,
 * as a call target without a context is; nothing is marked then. */
static bool *mark_shown(const ph_graph *graph, uint32_t focus_name, uint64_t depth)
{
    for (uint32_t function = 0; function < graph->names.count; function++) {
        if (graph->names.items[function] == focus_name)
            return ph_graph_near(graph, function, depth);
    }
    bool *shown = calloc(graph->names.count + 1, sizeof *shown);
    if (shown && focus_name == PH_NONE)
        memset(shown, true, graph->names.count);
    return shown;
}

static int compare_heavier(const void *left, const void *right, void *unused)
{
    (void)unused;
    const ph_graph_edge *a = left;
    const ph_graph_edge *b = right;
    if (a->weight != b->weight)
        return ph_compare(b->weight, a->weight);
    return a->caller != b->caller ? ph_compare(a->caller, b->caller)
                                  : ph_compare(a->callee, b->callee);
}

/* Returns how many edges there are between the functions shown, before `top` cuts both. */
static size_t keep_heaviest(ph_graph *graph, bool *shown, size_t top)
{
    ph_graph_edge *edges = graph->edges.items;
    size_t count = 0;
    for (size_t i = 0; i < graph->edges.count; i++) {
        if (shown[edges[i].caller] && shown[edges[i].callee])
            edges[count++] = edges[i];
    }
    graph->edges.count = count;
    PH_SORT(&graph->edges, compare_heavier, NULL);
    if (top && top < count) {
        graph->edges.count = top;
        memset(shown, false, graph->names.count);
        for (size_t i = 0; i < top; i++)
            shown[edges[i].caller] = shown[edges[i].callee] = true;
    }
    return count;
}

static bool publish(const ph_profile *profile, const ph_graph *graph, const ph_id_list *order,
                    const bool *shown, ph_call_graph *out)
{
    size_t *rows = calloc(graph->names.count + 1, sizeof *rows); /* by function */
    out->functions = calloc(graph->names.count + 1, sizeof *out->functions);
    out->edges = calloc(graph->edges.count + 1, sizeof *out->edges);
    bool published = rows && out->functions && out->edges;
    for (size_t i = 0; published && i < order->count; i++) {
        uint32_t function = order->items[i];
        if (!shown[function])
            continue;
        const ph_name *name = &profile->names.items[graph->names.items[function]];
        char *text = ph_name_text(name);
        rows[function] = out->function_count;
        out->functions[out->function_count++] = (ph_call_graph_function){text, name->guid, i + 1};
        published = text != NULL;
    }
    for (size_t i = 0; published && i < graph->edges.count; i++) {
        const ph_graph_edge *edge = &graph->edges.items[i];
        out->edges[out->edge_count++] = (ph_call_graph_edge){rows[edge->caller], rows[edge->callee],
                                                             edge->weight, edge->estimated};
    }
    free(rows);
    return published;
}

ph_status ph_call_graph_compute(const ph_profile *profile, const ph_call_graph_options *options,
                                ph_call_graph *out, ph_error *err)
{
    *out = (ph_call_graph){0};
    ph_call_graph_options wanted;
    ph_subject focus = {.name = PH_NONE};
    ph_status status = PH_OPTIONS_READ(ph_call_graph_options, &wanted, options, err);
    if (status == PH_OK && wanted.focus)
        status = ph_subject_find(profile, wanted.focus, &focus, err);
    if (status != PH_OK)
        return status;
    if (focus.is_path)
        return ph_fail(err, PH_EUNSUPPORTED,
                       "the focus of a call graph must be a function, and '%s' is a context",
                       PH_SHOW(wanted.focus));

    ph_graph graph;
    ph_id_list order = {0};
    bool built = ph_graph_build(profile, 0, &graph) && ph_graph_top_down(&graph, &order);
    bool *shown = built ? mark_shown(&graph, focus.name, wanted.depth) : NULL;
    if (shown)
        out->matched_edges = keep_heaviest(&graph, shown, wanted.top);
    built = shown && publish(profile, &graph, &order, shown, out);
    free(shown);
    free(order.items);
    ph_graph_clear(&graph);
    return built ? PH_OK : ph_fail_memory(err);
}

void ph_call_graph_free(ph_call_graph *graph)
{
    for (size_t i = 0; i < graph->function_count; i++)
        free(graph->functions[i].name);
    free(graph->functions);
    free(graph->edges);
    *graph = (ph_call_graph){0};
}
