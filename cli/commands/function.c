#include "cli/client/query.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/names.h"
#include "cli/output/selection.h"
#include "cli/output/table.h"
#include "command_list.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void add_caller(ph_table *table, json_object *caller)
{
    ph_cell_estimate(table, caller, "count");
    ph_cell_member(table, caller, "inlined");
    ph_cell_location(table, caller);
    ph_cell_name(table, caller, "caller");
}

static void add_context(ph_table *table, json_object *context)
{
    ph_cell_member(table, context, "total_samples");
    ph_cell_member(table, context, "head_estimate");
    ph_cell_name(table, context, "context");
}

static void add_line(ph_table *table, json_object *line)
{
    ph_cell_member(table, line, "count");
    ph_cell_location(table, line);
}

static void print_list(json_object *reply, const char *key, uint64_t total,
                       const ph_column *columns, size_t column_count,
                       void (*add_row)(ph_table *, json_object *))
{
    size_t count = ph_member_length(reply, key);
    putchar('\n');
    if (!count) {
        ph_say("No %s were sampled.", key);
        return;
    }
    ph_table table = ph_table_with(columns, column_count);
    for (size_t i = 0; i < count; i++)
        add_row(&table, ph_member_item(reply, key, i));
    ph_table_finish(&table);
    if (count < total)
        ph_say("%zu of %" PRIu64 " %s; --top 0 shows all.", count, total, key);
}

static void print_function(json_object *reply)
{
    static const ph_column callers[] = {
        {"COUNT", PH_RIGHT}, {"INLINED", PH_LEFT}, {"LOCATION", PH_LEFT}, {"CALLER", PH_LEFT}};
    static const ph_column contexts[] = {
        {"TOTAL", PH_RIGHT}, {"HEAD-ESTIMATE", PH_RIGHT}, {"CONTEXT", PH_LEFT}};
    static const ph_column lines[] = {{"COUNT", PH_RIGHT}, {"LINE", PH_LEFT}};
    char *name = ph_readable_name(ph_member_text(reply, "function"));
    ph_reply_show_selection(reply);
    putchar('\n');
    if (ph_member(reply, "file"))
        ph_say("%s at %s:%s", name, ph_member_text(reply, "file"), ph_member_text(reply, "line"));
    else
        ph_say("%s", name);
    free(name);
    print_list(reply, "callers", ph_member_count(reply, "total_callers"), callers,
               PH_LENGTH(callers), add_caller);
    print_list(reply, "contexts", ph_member_count(reply, "total_contexts"), contexts,
               PH_LENGTH(contexts), add_context);
    print_list(reply, "lines", ph_member_count(reply, "total_lines"), lines, PH_LENGTH(lines),
               add_line);
}

static ph_exit run(const ph_invocation *call)
{
    json_object *reply;
    ph_exit status = ph_query_fetch(call, &reply);
    if (reply)
        print_function(reply);
    json_object_put(reply);
    return status;
}

const ph_command ph_function_command = {
    .name = "function",
    .group = PH_GROUP_QUERY,
    .position = 50,
    .operands = "PROFILE|FILE FUNCTION|CONTEXT",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Show a function's callers, its contexts and its hottest lines",
    .details =
        "Callers and lines are summed over the function's contexts and inlined instances. LINE is "
        "`file:line` if the build's lines are recorded, and else an offset from the function's "
        "first line, or a probe's number. Any discriminator follows a dot.",
    .route = &ph_route_function,
    .reads_files = true,
    .run = run,
};
