#include "cli/args/arguments.h"

#include "cli/client/query.h"
#include "cli/output/dot.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/names.h"
#include "cli/output/selection.h"
#include "cli/output/table.h"
#include "command_list.h"
#include "common/memory.h"

#include <stdio.h>
#include <stdlib.h>

static void print_tables(json_object *reply)
{
    static const ph_column function_columns[] = {{"TOP-DOWN", PH_RIGHT}, {"FUNCTION", PH_LEFT}};
    static const ph_column edge_columns[] = {
        {"WEIGHT", PH_RIGHT}, {"CALLER", PH_LEFT}, {"CALLEE", PH_LEFT}};
    ph_reply_show_selection(reply);
    putchar('\n');
    ph_table table = PH_TABLE(function_columns);
    for (size_t i = 0; i < ph_member_length(reply, "functions"); i++) {
        ph_cell_member(&table, ph_member_item(reply, "functions", i), "order");
        ph_cell_name(&table, ph_member_item(reply, "functions", i), "name");
    }
    ph_table_finish(&table);
    putchar('\n');

    size_t edges = ph_member_length(reply, "edges");
    if (!edges) {
        ph_say("No calls were sampled here.");
        return;
    }
    table = PH_TABLE(edge_columns);
    for (size_t i = 0; i < edges; i++) {
        json_object *edge = ph_member_item(reply, "edges", i);
        ph_cell_estimate(&table, edge, "weight");
        ph_cell_name(&table, edge, "caller");
        ph_cell_name(&table, edge, "callee");
    }
    ph_table_finish(&table);
    if (edges < ph_member_count(reply, "total_edges"))
        ph_say("The list is cut at %zu; --top 0 shows all.", edges);
}

/* Nodes are named by their place in the order, so that users' text is only ever a label. */
static void print_dot(json_object *reply)
{
    json_object *places = must_have(json_object_new_object());
    puts("digraph calls {\n  node [shape=box];");
    for (size_t i = 0; i < ph_member_length(reply, "functions"); i++) {
        json_object *function = ph_member_item(reply, "functions", i);
        const char *name = ph_member_text(function, "name");
        char *readable = ph_readable_name(name);
        json_object_object_add(places, name, json_object_get(ph_member(function, "order")));
        printf("  f%s [label=\"", ph_member_text(function, "order"));
        ph_dot_print(readable);
        puts("\"];");
        free(readable);
    }
    double heaviest = (double)ph_member_count(ph_member_item(reply, "edges", 0), "weight");
    for (size_t i = 0; i < ph_member_length(reply, "edges"); i++) {
        json_object *edge = ph_member_item(reply, "edges", i);
        printf("  f%s -> f%s [label=\"%s\", penwidth=%.1f%s];\n",
               ph_member_text(places, ph_member_text(edge, "caller")),
               ph_member_text(places, ph_member_text(edge, "callee")),
               ph_member_text(edge, "weight"),
               1 + 4 * (double)ph_member_count(edge, "weight") / (heaviest + 1),
               json_object_get_boolean(ph_member(edge, "estimated")) ? ", style=dashed" : "");
    }
    puts("}");
    json_object_put(places);
}

static ph_exit run(const ph_invocation *call)
{
    bool dot = ph_option_value(call, "dot");
    if (dot && ph_option_value(call, "json"))
        return ph_wrong_usage(call, "choose --dot or --json");
    json_object *reply;
    ph_exit status = ph_query_fetch(call, &reply);
    if (reply)
        (dot ? print_dot : print_tables)(reply);
    json_object_put(reply);
    return status;
}

static const ph_option options[] = {
    {"dot", .help = "Print the graph for Graphviz"},
    {0},
};

const ph_command ph_graph_command = {
    .name = "graph",
    .group = PH_GROUP_QUERY,
    .position = 100,
    .operands = "PROFILE|FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Show the call graph, and the order in which LLVM inlines",
    .details =
        "WEIGHT sums the calls between two functions, inlined or not. `--top` keeps the heaviest "
        "edges and their functions.",
    .route = &ph_route_graph,
    .options = options,
    .reads_files = true,
    .run = run,
};
