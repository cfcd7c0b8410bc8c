/* graph.c: the call graph and its top-down order. */
#include "daemon/api/query.h"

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

static void answer(query *q)
{
    const char *given = request_parameter(q->req, "focus");
    char *focus = given ? query_lookup_function(q, "focus", given) : NULL;
    if (!given && request_parameter(q->req, "depth"))
        fail(&q->req->why, FAIL_BAD_PARAMETER, "depth is only for --focus");
    const ph_call_graph_options options = {sizeof options, q->top, focus,
                                           request_number(q->req, "depth", 1)};
    ph_call_graph graph = {0};
    if (!q->req->why.code &&
        query_check(q, ph_call_graph_compute(q->profile, &options, &graph, query_error(q))))
        put_graph(q, &graph);
    ph_call_graph_free(&graph);
    free(focus);
}

const endpoint graph_endpoint = {.answer = answer, .needs = WITH_ESTIMATED_CALLS};
