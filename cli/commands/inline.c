#include "cli/args/arguments.h"
#include "cli/client/query.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/names.h"
#include "cli/output/table.h"
#include "command_list.h"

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
        ph_cell_estimate(&table, candidate, "count");
        ph_cell_member(&table, candidate, "size");
        ph_cell_member(&table, candidate, "hot");
        ph_cell_member(&table, candidate, "inlined");
        ph_cell_location(&table, candidate);
        ph_cell_name(&table, candidate, "callee");
        ph_cell_name(&table, candidate, "caller");
    }
    ph_table_finish(&table);
    putchar('\n');
    ph_say("A count above %s is hot.", ph_member_text(reply, "hot_threshold"));
}

static void print_plan(json_object *reply, size_t count)
{
    static const ph_column columns[] = {
        {"COUNT", PH_RIGHT},   {"SIZE", PH_RIGHT},  {"THRESHOLD", PH_RIGHT},
        {"BUDGET", PH_RIGHT},  {"INLINE", PH_LEFT}, {"REASON", PH_LEFT},
        {"LOCATION", PH_LEFT}, {"CALLEE", PH_LEFT}, {"CALLER", PH_LEFT},
    };
    static const char *const keys[] = {"count",       "size",   "threshold",
                                       "budget_left", "inline", "reason"};
    if (!count) {
        ph_say("Nothing to decide: no callee has a context of its own here.");
        return;
    }
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < count; i++) {
        json_object *decision = ph_member_item(reply, "decisions", i);
        for (size_t key = 0; key < PH_LENGTH(keys); key++)
            ph_cell_member(&table, decision, keys[key]);
        ph_cell_location(&table, decision);
        ph_cell_name(&table, decision, "callee");
        ph_cell_name(&table, decision, "caller");
    }
    ph_table_finish(&table);
    putchar('\n');
    ph_say("%s of %s calls are inlined. A count of %s or less is cold.",
           ph_member_text(reply, "total_inlined"), ph_member_text(reply, "total_decisions"),
           ph_member_text(reply, "cold_threshold"));
}

static ph_exit run(const ph_invocation *call)
{
    static const ph_query query = {
        .rows = "candidates", .default_top = 20, .print = print_candidates};
    static const ph_query plan = {.rows = "decisions", .default_top = 20, .print = print_plan};
    return ph_query_run(call, ph_option_value(call, "plan") ? &plan : &query);
}

const ph_command ph_inline_command = {
    .name = "inline",
    .group = PH_GROUP_QUERY,
    .position = 70,
    .operands = "PROFILE|FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Rank call sites as candidates for inlining",
    .details =
        "COUNT is how often the call was sampled. SIZE is the callee's number of sampled lines. "
        "INLINED says whether the call was inlined in the profiled binary. LOCATION is the "
        "`file:line`, line offset or probe in the caller, with any discriminator after a dot.",
    .example = "inline app --caller main",
    .route = &ph_route_inline,
    .reads_files = true,
    .run = run,
};
