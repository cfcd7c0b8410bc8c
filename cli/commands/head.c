#include "cli/client/query.h"
#include "cli/client/reply.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/table.h"
#include "command_list.h"

#include <stdio.h>

static bool is_absent(json_object *function)
{
    return !json_object_get_boolean(ph_member(function, "found"));
}

/* In the words of the commands that refuse such a name. */
static void explain_absence(json_object *function)
{
    json_object *refusal = ph_refusal_new("unknown_function", ph_member_text(function, "reason"));
    json_object_object_add(ph_member(refusal, "error"), "nearest",
                           json_object_get(ph_member(function, "nearest")));
    ph_refusal_report(refusal, NULL);
    json_object_put(refusal);
}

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
        if (is_absent(function))
            ph_cell(&table, "absent");
        else
            ph_cell_member(&table, function, "basis");
        ph_cell_member(&table, function, "total_samples");
        ph_cell_member(&table, function, "max_count");
        ph_cell_member(&table, all, "instances");
        ph_cell_member(&table, all, "head_estimate");
        ph_cell_member(&table, all, "total_samples");
        ph_cell_name(&table, function, "context");
        some_lack_a_record |= !is_absent(function) && !ph_member(function, "head_samples");
    }
    ph_table_finish(&table);
    if (some_lack_a_record)
        puts("\n-: the function has no record of its own. The ALL columns sum its contexts and "
             "inlined instances.");
    ph_stdout_flush();
    for (size_t i = 0; i < count; i++) {
        if (is_absent(ph_member_item(reply, "functions", i)))
            explain_absence(ph_member_item(reply, "functions", i));
    }
}

static ph_exit run(const ph_invocation *call)
{
    static const ph_query query = {.rows = "functions", .print = print_heads};
    return ph_query_run(call, &query);
}

const ph_command ph_head_command = {
    .name = "head",
    .group = PH_GROUP_QUERY,
    .position = 40,
    .operands = "PROFILE|FILE FUNCTION|CONTEXT...",
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .summary = "Show how often functions are entered: head samples and their estimate",
    .details =
        "A function is a symbol, a demangled name or a GUID. A context is a call path. HEAD is "
        "the raw count, ESTIMATE is LLVM's getHeadSamplesEstimate, and BASIS says which counts "
        "the estimate comes from. The ALL columns sum every context and inlined instance of the "
        "function. A name without samples gets a row whose BASIS is `absent`.",
    .example = "head app main '[main:3 @ foo]'",
    .route = &ph_route_head,
    .reads_files = true,
    .run = run,
};
