#include "cli/client/query.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/names.h"
#include "cli/output/table.h"
#include "cli/output/units.h"
#include "command_list.h"

#include <stdio.h>
#include <stdlib.h>

/* Sites come by location, so the one that --top leaves out may be anywhere. */
static size_t coldest_site(json_object *reply)
{
    size_t coldest = 0;
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < ph_member_length(reply, "sites"); i++) {
        uint64_t count = ph_member_count(ph_member_item(reply, "sites", i), "count");
        if (count <= lowest) {
            lowest = count;
            coldest = i;
        }
    }
    return coldest;
}

static void add_site(ph_table *table, json_object *site)
{
    bool indirect = json_object_get_boolean(ph_member(site, "indirect"));
    for (size_t i = 0; i < ph_member_length(site, "callees"); i++) {
        json_object *callee = ph_member_item(site, "callees", i);
        if (i)
            ph_cell(table, "");
        else
            ph_cell_location(table, site);
        ph_cell(table, i ? "" : indirect ? "indirect" : "direct");
        ph_cell_estimate(table, callee, "count");
        ph_cell(table, ph_percent_label(json_object_get_double(ph_member(callee, "share"))).text);
        ph_cell_member(table, callee, "inlined");
        ph_cell_name(table, callee, "callee");
    }
}

static void print_promotion(json_object *site)
{
    static const ph_column columns[] = {
        {"ESTIMATE", PH_RIGHT}, {"TOTAL", PH_RIGHT}, {"LOADER", PH_LEFT},
        {"CALLS", PH_RIGHT},    {"PASS", PH_LEFT},   {"TARGET", PH_LEFT},
    };
    json_object *promotion = ph_member(site, "promotion");
    char *location = ph_readable_location(site);
    putchar('\n');
    ph_say("Promotion at %s, where the loader counts %s calls and the later pass counts %s:",
           location, ph_member_text(promotion, "sum"), ph_member_text(promotion, "pass_sum"));
    free(location);
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < ph_member_length(promotion, "targets"); i++) {
        json_object *target = ph_member_item(promotion, "targets", i);
        ph_cell_member(&table, target, "head_estimate");
        ph_cell_member(&table, target, "total_samples");
        ph_cell_member(&table, target, "loader");
        ph_cell_member(&table, target, "target_count");
        ph_cell_member(&table, target, "pass");
        ph_cell_name(&table, target, "callee");
    }
    ph_table_finish(&table);
}

static void print_promotions(json_object *reply, size_t left_out)
{
    bool any = false;
    for (size_t i = 0; i < ph_member_length(reply, "sites"); i++) {
        json_object *site = ph_member_item(reply, "sites", i);
        if (i != left_out && ph_member(site, "promotion")) {
            print_promotion(site);
            any = true;
        }
    }
    if (any) {
        putchar('\n');
        ph_say("The hot threshold is %s and the cold threshold %s.",
               ph_member_text(reply, "hot_threshold"), ph_member_text(reply, "cold_threshold"));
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
    size_t left_out = received > count ? coldest_site(reply) : received;
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < received; i++) {
        if (i != left_out)
            add_site(&table, ph_member_item(reply, "sites", i));
    }
    ph_table_finish(&table);
    print_promotions(reply, left_out);
}

static ph_exit run(const ph_invocation *call)
{
    static const ph_query query = {.rows = "sites", .print = print_sites};
    return ph_query_run(call, &query);
}

const ph_command ph_callees_command = {
    .name = "callees",
    .group = PH_GROUP_QUERY,
    .position = 60,
    .operands = "PROFILE|FILE FUNCTION|CONTEXT",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Show what a function calls, and which indirect targets would be promoted",
    .details =
        "Calls are summed over the function's contexts and inlined instances. A call site is "
        "indirect if more than one callee was seen there. LOADER and PASS say whether LLVM's "
        "sample loader or its later promotion pass would turn a target into a direct call, or why "
        "not. `--top` keeps the busiest sites.",
    .route = &ph_route_callees,
    .reads_files = true,
    .run = run,
};
