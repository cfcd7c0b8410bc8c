#include "cli/json.h"
#include "cli/output/message.h"
#include "cli/output/names.h"
#include "cli/output/table.h"
#include "cli/output/units.h"
#include "cli/query.h"

#include <stdlib.h>

/* Sites come by location, so the one that --top leaves out may be anywhere. */
static size_t quietest_site(json_object *reply)
{
    size_t quietest = 0;
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < ph_member_length(reply, "sites"); i++) {
        uint64_t count = ph_member_count(ph_member_item(reply, "sites", i), "count");
        if (count <= lowest) {
            lowest = count;
            quietest = i;
        }
    }
    return quietest;
}

static void add_site(ph_table *table, json_object *site)
{
    bool indirect = json_object_get_boolean(ph_member(site, "indirect"));
    for (size_t i = 0; i < ph_member_length(site, "callees"); i++) {
        json_object *callee = ph_member_item(site, "callees", i);
        ph_cell(table, i ? "" : ph_member_text(site, "location"));
        ph_cell(table, i ? "" : indirect ? "indirect" : "direct");
        ph_cell_member(table, callee, "count");
        ph_cell(table, ph_percent_label(json_object_get_double(ph_member(callee, "share"))).text);
        ph_cell_member(table, callee, "inlined");
        ph_cell_name(table, callee, "callee");
    }
}

static void print_sites(json_object *reply, size_t count)
{
    static const ph_column columns[] = {
        {"LOCATION", PH_LEFT}, {"CALL", PH_LEFT},    {"COUNT", PH_RIGHT},
        {"SHARE", PH_RIGHT},   {"INLINED", PH_LEFT}, {"CALLEE", PH_LEFT},
    };
    char *function = ph_readable_name(ph_member_text(reply, "function"));
    ph_say(count ? "Calls made by %s:" : "No calls were sampled in %s.", function);
    free(function);
    if (!count)
        return;

    size_t received = ph_member_length(reply, "sites");
    size_t left_out = received > count ? quietest_site(reply) : received;
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < received; i++) {
        if (i != left_out)
            add_site(&table, ph_member_item(reply, "sites", i));
    }
    ph_table_finish(&table);
}

static ph_exit run(const ph_invocation *call)
{
    static const ph_query query = {"function", "sites", .print = print_sites};
    return ph_query_run(call, &query);
}

const ph_command ph_callees_command = {
    .name = "callees",
    .operands = "PROFILE FUNCTION|CONTEXT",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Show what a function calls, with each indirect site's targets and shares",
    .details =
        "A function's calls are summed over all its contexts and inlined instances. A site is\n"
        "indirect if more than one callee was seen there. --top keeps the busiest sites.",
    .options = {PH_QUERY_OPTIONS},
    .run = run,
};
