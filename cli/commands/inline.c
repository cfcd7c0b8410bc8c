#include "cli/json.h"
#include "cli/output/message.h"
#include "cli/output/table.h"
#include "cli/query.h"

#include <stdio.h>

static void print_candidates(json_object *reply, size_t count)
{
    static const ph_column columns[] = {
        {"COUNT", PH_RIGHT},   {"SIZE", PH_RIGHT},  {"HOT", PH_LEFT},    {"INLINED", PH_LEFT},
        {"LOCATION", PH_LEFT}, {"CALLEE", PH_LEFT}, {"CALLER", PH_LEFT},
    };
    if (!count) {
        ph_say("No inline candidates: no calls were sampled here.");
        return;
    }
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < count; i++) {
        json_object *candidate = ph_member_item(reply, "candidates", i);
        ph_cell_member(&table, candidate, "count");
        ph_cell_member(&table, candidate, "size");
        ph_cell_member(&table, candidate, "hot");
        ph_cell_member(&table, candidate, "inlined");
        ph_cell_member(&table, candidate, "location");
        ph_cell_name(&table, candidate, "callee");
        ph_cell_name(&table, candidate, "caller");
    }
    ph_table_finish(&table);
    putchar('\n');
    ph_say("A count above %s is hot.", ph_member_text(reply, "hot_threshold"));
}

static ph_exit run(const ph_invocation *call)
{
    static const ph_query query = {
        .rows = "candidates", .default_top = 20, .print = print_candidates};
    return ph_query_run(call, &query);
}

static const ph_option options[] = {
    {"caller", "FUNCTION|CONTEXT", .help = "Only the calls made there"},
    {0},
};

const ph_command ph_inline_command = {
    .name = "inline",
    .operands = "PROFILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Rank call sites as candidates for inlining",
    .details =
        "Shows the best 20 by default. COUNT is how often the call was sampled, and SIZE is the\n"
        "callee's number of sampled lines. INLINED says that the profiled binary had inlined\n"
        "it. LOCATION is the line offset or probe in the caller, with any discriminator.",
    .options = {options, PH_QUERY_OPTIONS},
    .run = run,
};
