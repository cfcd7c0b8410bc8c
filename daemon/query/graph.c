/* graph.c: the call graph and its top-down order. */
#include "query/graph.h"
#include "daemon/query/handlers.h"
#include "daemon/query/lookup.h"

#include <stdlib.h>

typedef struct {
    ph_graph graph;
    ph_id_list order;
    bool *shown; /* by function */
} drawing;

static void show_near(drawing *self, uint32_t focus_name, uint64_t depth)
{
    const ph_graph *graph = &self->graph;
    uint32_t focus = 0;
    while (focus < graph->names.count && graph->names.items[focus] != focus_name)
        focus++;
    bool focused = focus < graph->names.count;
    self->shown = must_have(focused ? ph_graph_near(graph, focus, depth)
                                    : calloc(graph->names.count + 1, sizeof *self->shown));
    if (focus_name == PH_NONE)
        memset(self->shown, true, graph->names.count);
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
static size_t keep_heaviest(drawing *self, size_t top)
{
    ph_graph *graph = &self->graph;
    size_t count = 0;
    for (size_t i = 0; i < graph->edges.count; i++) {
        ph_graph_edge edge = graph->edges.items[i];
        if (self->shown[edge.caller] && self->shown[edge.callee])
            graph->edges.items[count++] = edge;
    }
    graph->edges.count = count;
    PH_SORT(&graph->edges, compare_heavier, NULL);
    if (top && top < count) {
        graph->edges.count = top;
        memset(self->shown, false, graph->names.count);
        for (size_t i = 0; i < top; i++)
            self->shown[graph->edges.items[i].caller] = self->shown[graph->edges.items[i].callee] =
                true;
    }
    return count;
}

static void put_drawing(query *q, const drawing *self)
{
    const ph_name *names = q->profile->names.items;
    const uint32_t *ids = self->graph.names.items;
    json_object *functions = put_array(q->reply, "functions");
    for (size_t i = 0; i < self->order.count; i++) {
        if (self->shown[self->order.items[i]]) {
            json_object *out = append_object(functions);
            put_name(out, "name", &names[ids[self->order.items[i]]]);
            put_count(out, "order", i + 1);
        }
    }
    json_object *edges = put_array(q->reply, "edges");
    for (size_t i = 0; i < self->graph.edges.count; i++) {
        const ph_graph_edge *edge = &self->graph.edges.items[i];
        json_object *out = append_object(edges);
        put_name(out, "caller", &names[ids[edge->caller]]);
        put_name(out, "callee", &names[ids[edge->callee]]);
        put_count(out, "weight", edge->weight);
        put_bool(out, "estimated", edge->estimated);
    }
}

static void answer_graph(query *q)
{
    uint32_t focus = PH_NONE;
    uint64_t depth = 1;
    if (!lookup_function_parameter(q, "focus", &focus) || !request_number(q->req, "depth", &depth))
        return;
    if (focus == PH_NONE && request_parameter(q->req, "depth")) {
        fail(&q->req->why, FAIL_BAD_PARAMETER, "depth is only for --focus");
        return;
    }
    drawing self = {0};
    if (ph_graph_build(q->profile, 0, &self.graph) && ph_graph_top_down(&self.graph, &self.order)) {
        show_near(&self, focus, depth);
        put_count(q->reply, "total_edges", keep_heaviest(&self, q->top));
        put_drawing(q, &self);
    } else {
        fail(&q->req->why, FAIL_BUSY, "out of memory");
    }
    ph_graph_clear(&self.graph);
    free(self.order.items);
    free(self.shown);
}

bool handle_graph(request *req, database *db)
{
    return query_run_with_calls(req, db, ALL_ROWS, answer_graph);
}
