#include "cli/client/query.h"
#include "cli/output/json.h"
#include "cli/output/table.h"
#include "command_list.h"

#include <stdio.h>

static void print_totals(json_object *reply)
{
    static const ph_column columns[] = {{NULL, PH_LEFT}, {NULL, PH_RIGHT}};
    static const struct {
        const char *label;
        const char *key;
    } totals[] = {
        {"Functions", "functions"},
        {"Largest function count", "max_function_count"},
        {"Counts", "num_counts"},
        {"Largest count", "max_count"},
        {"Total count", "total_count"},
        {"Hot threshold", "hot_threshold"},
        {"Cold threshold", "cold_threshold"},
    };
    ph_table table = PH_TABLE(columns);
    ph_cell(&table, "Kind");
    ph_cell_member(&table, ph_member(reply, "selection"), "kind");
    for (size_t i = 0; i < PH_LENGTH(totals); i++) {
        ph_cell(&table, totals[i].label);
        ph_cell_member(&table, reply, totals[i].key);
    }
    ph_table_finish(&table);
}

static void print_summary(json_object *reply, size_t count)
{
    static const ph_column columns[] = {
        {"CUTOFF", PH_RIGHT}, {"MIN-COUNT", PH_RIGHT}, {"COUNTS", PH_RIGHT}};
    print_totals(reply);
    if (!count)
        return;
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < count; i++) {
        json_object *cutoff = ph_member_item(reply, "cutoffs", i);
        char percent[32];
        snprintf(percent, sizeof percent, "%g%%", (double)ph_member_count(cutoff, "cutoff") / 1e4);
        ph_cell(&table, percent);
        ph_cell_member(&table, cutoff, "min_count");
        ph_cell_member(&table, cutoff, "num_counts");
    }
    putchar('\n');
    ph_table_finish(&table);
}

static ph_exit run(const ph_invocation *call)
{
    static const ph_query query = {.rows = "cutoffs", .print = print_summary};
    return ph_query_run(call, &query);
}

const ph_command ph_summary_command = {
    .name = "summary",
    .group = PH_GROUP_QUERY,
    .position = 30,
    .operands = "PROFILE|FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Show totals, cutoffs, and the hot and cold thresholds",
    .details =
        "Read a cutoff row like this: the COUNTS largest counts, each at least MIN-COUNT, make up "
        "CUTOFF of the total count.",
    .route = &ph_route_summary,
    .reads_files = true,
    .run = run,
};
