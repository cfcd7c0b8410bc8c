#include "cli/client/query.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/table.h"
#include "cli/output/units.h"
#include "command_list.h"

#include <stdio.h>

static void print_hot(json_object *reply, size_t count)
{
    static const ph_column columns[] = {
        {"TOTAL", PH_RIGHT},         {"SHARE", PH_RIGHT},   {"MAX", PH_RIGHT},
        {"HEAD-ESTIMATE", PH_RIGHT}, {"FUNCTION", PH_LEFT},
    };
    const char *threshold = ph_member_text(reply, "hot_threshold");
    if (!count) {
        ph_say("No hot functions: none has a count that reaches the threshold of %s.", threshold);
        return;
    }
    double all_samples = (double)ph_member_count(reply, "total_samples");
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < count; i++) {
        json_object *function = ph_member_item(reply, "functions", i);
        double samples = (double)ph_member_count(function, "total_samples");
        ph_cell_member(&table, function, "total_samples");
        ph_cell(&table, ph_percent_label(all_samples > 0 ? samples / all_samples : 0).text);
        ph_cell_member(&table, function, "max_count");
        ph_cell_member(&table, function, "head_estimate");
        ph_cell_name(&table, function, "context");
    }
    ph_table_finish(&table);
    putchar('\n');
    ph_say("%s, each with a largest count of %s or more.",
           ph_count_label(ph_member_count(reply, "hot_functions"), "hot function").text, threshold);
}

static ph_exit run(const ph_invocation *call)
{
    static const ph_query query = {.rows = "functions", .default_top = 20, .print = print_hot};
    return ph_query_run(call, &query);
}

const ph_command ph_hot_command = {
    .name = "hot",
    .group = PH_GROUP_QUERY,
    .position = 20,
    .operands = "PROFILE|FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "List the hot functions, as LLVM counts them",
    .details = "A function is hot if MAX, the largest count inside the function, reaches the hot "
               "threshold. SHARE is the function's part of all samples.",
    .example = "hot app --since 7d --top 10",
    .route = &ph_route_hot,
    .reads_files = true,
    .run = run,
};
