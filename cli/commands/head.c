#include "cli/json.h"
#include "cli/output/table.h"
#include "cli/query.h"

#include <stdio.h>

static void print_heads(json_object *reply, size_t count)
{
    static const ph_column columns[] = {
        {"HEAD", PH_RIGHT},         {"ESTIMATE", PH_RIGHT},  {"BASIS", PH_LEFT},
        {"TOTAL", PH_RIGHT},        {"MAX", PH_RIGHT},       {"INSTANCES", PH_RIGHT},
        {"ALL-ESTIMATE", PH_RIGHT}, {"ALL-TOTAL", PH_RIGHT}, {"FUNCTION", PH_LEFT},
    };
    ph_table table = PH_TABLE(columns);
    bool some_lack_a_record = false;
    for (size_t i = 0; i < count; i++) {
        json_object *function = ph_member_item(reply, "functions", i);
        json_object *all = ph_member(function, "all_contexts");
        ph_cell_member(&table, function, "head_samples");
        ph_cell_member(&table, function, "head_estimate");
        ph_cell_member(&table, function, "basis");
        ph_cell_member(&table, function, "total_samples");
        ph_cell_member(&table, function, "max_count");
        ph_cell_member(&table, all, "instances");
        ph_cell_member(&table, all, "head_estimate");
        ph_cell_member(&table, all, "total_samples");
        ph_cell_name(&table, function, "context");
        some_lack_a_record |= !ph_member(function, "head_samples");
    }
    ph_table_finish(&table);
    if (some_lack_a_record)
        puts("\n-: no record of its own. The ALL columns sum its contexts and inlined instances.");
}

static ph_exit run(const ph_invocation *call)
{
    static const ph_query query = {"function", "functions", .print = print_heads};
    return ph_query_run(call, &query);
}

const ph_command ph_head_command = {
    .name = "head",
    .operands = "PROFILE FUNCTION|CONTEXT...",
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .summary = "Show how often functions are entered: head samples and their estimate",
    .details =
        "A function is a name, mangled or not, or a GUID; a context is '[main:3 @ foo]'.\n"
        "HEAD is the raw count, ESTIMATE is what LLVM makes of it, and BASIS says from what.\n"
        "The ALL columns sum every context and inlined instance of the function.",
    .options = {PH_QUERY_OPTIONS},
    .run = run,
};
