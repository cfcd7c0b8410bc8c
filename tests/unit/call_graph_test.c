/* ph_call_graph_compute(). */
#include "profiles.h"

#include <profhub/query.h>

static const char program[] = "main:100:1\n 1: 50 a:50\n 2: 5 d:5\n"
                              "a:60:50\n 1: 30 b:30\n"
                              "b:30:30\n 1: c:20\n  1: 20\n";

static const char *graph_text(const ph_call_graph_options *options)
{
    ph_profile *profile = profile_of(program);
    ph_call_graph graph;
    ph_error err;
    ph_buffer out = {0};
    ph_status status = ph_call_graph_compute(profile, options, &graph, &err);
    ph_profile_free(profile);
    const ph_call_graph_function *functions = graph.functions;
    for (size_t i = 0; i < graph.function_count; i++)
        ph_put_string(&out, format("%zu=%s ", functions[i].order, functions[i].name));
    for (const ph_call_graph_edge *edge = graph.edges; edge != graph.edges + graph.edge_count;
         edge++)
        ph_put_string(&out, format("%s>%s:%" PRIu64 " ", functions[edge->caller].name,
                                   functions[edge->callee].name, edge->weight));
    ph_put_string(&out, status == PH_OK ? format("of %zu", graph.matched_edges) : err.message);
    ph_call_graph_free(&graph);
    return keep_buffer(&out).data;
}

#define GRAPH(...) graph_text(&(ph_call_graph_options){sizeof(ph_call_graph_options), __VA_ARGS__})

Test(call_graph, has_callers_first_and_heavy_edges_first)
{
    expect_text(graph_text(NULL), "1=main 2=d 3=a 4=b 5=c main>a:50 a>b:30 b>c:20 main>d:5 of 4");
}

Test(call_graph, top_and_focus_keep_a_part_with_the_order_of_the_whole)
{
    expect_text(GRAPH(.top = 1), "1=main 3=a main>a:50 of 4");
    expect_text(GRAPH(.focus = "b", .depth = 1), "3=a 4=b 5=c a>b:30 b>c:20 of 2");
    expect_text(GRAPH(.focus = "b", .depth = 0), "4=b of 0");
    expect_text(GRAPH(.focus = "z"), "no function 'z'");
    expect_contains(GRAPH(.focus = "[b:1 @ c]"), "must be a function");
}

Test(call_graph, options_of_an_older_release_lack_the_later_fields)
{
    expect_text(
        graph_text(&(ph_call_graph_options){offsetof(ph_call_graph_options, focus), 1, "z", 1}),
        "1=main 3=a main>a:50 of 4");
}
