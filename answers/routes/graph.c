/* graph.c: the call graph and its top-down order. */
#include "answers/answer.h"

#include <stdlib.h>

static void put_graph(query *q, const ph_call_graph *graph)
{
    put_count(q->reply, "total_edges", graph->matched_edges);
    json_object *functions = put_array(q->reply, "functions");
    for (size_t i = 0; i < graph->function_count; i++) {
        json_object *out = append_row(q, functions);
        put_text(out, "name", graph->functions[i].name);
        put_count(out, "order", graph->functions[i].order);
    }
    json_object *edges = put_array(q->reply, "edges");
    for (size_t i = 0; i < graph->edge_count; i++) {
        const ph_call_graph_edge *edge = &graph->edges[i];
        json_object *out = append_row(q, edges);
        put_text(out, "caller", graph->functions[edge->caller].name);
        put_text(out, "callee", graph->functions[edge->callee].name);
        put_count(out, "weight", edge->weight);
        put_bool(out, "estimated", edge->estimated);
    }
}

static void run(query *q)
{
    const char *given = parameter_value(q->parameters, "focus");
    char *focus = given ? query_lookup_function(q, "focus", given) : NULL;
    if (!given && parameter_value(q->parameters, "depth"))
        fail(q->why, FAIL_BAD_PARAMETER, "depth is only for --focus");
    const ph_call_graph_options options = {sizeof options, q->top, focus,
                                           parameter_number(q->parameters, "depth", 1)};
    ph_call_graph graph = {0};
    if (!q->why->code &&
        query_check(q, ph_call_graph_compute(q->profile, &options, &graph, query_error(q))))
        put_graph(q, &graph);
    ph_call_graph_free(&graph);
    free(focus);
}

const route_answer graph_answer = {.run = run, .needs = {.estimated_calls = true}};
