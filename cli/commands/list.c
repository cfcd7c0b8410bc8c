#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/table.h"
#include "cli/output/units.h"
#include "cli/output/waiting.h"
#include "command_list.h"
#include "common/memory.h"

#include <stdlib.h>

/* clang-format off */
#define EXTENT_COLUMNS \
    {"FRAGMENTS", PH_RIGHT}, {"SAMPLES", PH_RIGHT}, \
    {"SINCE (UTC)", PH_LEFT}, {"UNTIL", PH_LEFT}, {"LAST PUSH", PH_LEFT}
/* clang-format on */

static void add_extent(ph_table *table, json_object *extent)
{
    ph_cell_member(table, extent, "fragments");
    ph_cell_member(table, extent, "samples");
    ph_cell(table, ph_minute_label(ph_member_text(extent, "since")).text);
    ph_cell(table, ph_minute_label(ph_member_text(extent, "until")).text);
    ph_cell(table, ph_minute_label(ph_member_text(extent, "last_push")).text);
}

static void print_profiles(json_object *reply)
{
    static const ph_column columns[] = {{"PROFILE", PH_LEFT}, EXTENT_COLUMNS};
    size_t count = ph_member_length(reply, "profiles");
    if (!count) {
        ph_say("No profiles yet. Add one with 'profhub push PROFILE FILE'.");
        return;
    }
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < count; i++) {
        json_object *profile = ph_member_item(reply, "profiles", i);
        ph_cell_member(&table, profile, "name");
        add_extent(&table, profile);
    }
    ph_table_finish(&table);
    ph_print_waiting(reply);
}

static void add_method(ph_table *table, json_object *method)
{
    bool is_estimated = json_object_get_boolean(ph_member(method, "estimated"));
    char *amount =
        ph_sprintf("%s%s", is_estimated ? "~" : "", ph_member_text(method, "observations"));
    ph_cell_member(table, method, "name");
    ph_cell(table, ph_member(method, "observations") ? amount : "-");
    free(amount);
}

static void add_build(ph_table *table, json_object *build, const char *default_mark)
{
    char *flags = ph_member_joined(build, "flags");
    bool is_default = json_object_get_boolean(ph_member(build, "default"));
    for (size_t i = 0; i < ph_member_length(build, "workloads"); i++) {
        json_object *workload = ph_member_item(build, "workloads", i);
        for (size_t k = 0; k < ph_member_length(workload, "methods"); k++) {
            json_object *method = ph_member_item(workload, "methods", k);
            bool is_covered = is_default && json_object_get_boolean(ph_member(method, "default"));
            ph_cell_member(table, build, "name");
            ph_cell_member(table, workload, "name");
            add_extent(table, method);
            ph_cell_member(table, build, "kind");
            ph_cell(table, *flags ? flags : "-");
            add_method(table, method);
            ph_cell(table, is_covered ? default_mark : "-");
        }
    }
    free(flags);
}

static void print_builds(json_object *reply)
{
    static const ph_column columns[] = {
        {"BUILD", PH_LEFT},         {"WORKLOAD", PH_LEFT}, EXTENT_COLUMNS,
        {"KIND", PH_LEFT},          {"FLAGS", PH_LEFT},    {"METHOD", PH_LEFT},
        {"OBSERVATIONS", PH_RIGHT}, {"DEFAULT", PH_LEFT},
    };
    ph_table table = PH_TABLE(columns);
    const char *mark = json_object_get_boolean(ph_member(reply, "pinned")) ? "pinned" : "default";
    for (size_t i = 0; i < ph_member_length(reply, "builds"); i++)
        add_build(&table, ph_member_item(reply, "builds", i), mark);
    ph_table_finish(&table);
    ph_print_waiting(reply);
}

static ph_exit run(const ph_invocation *call)
{
    if (call->operands.count)
        return ph_request_and_print(call, &ph_route_list_builds, print_builds);
    return ph_request_and_print(call, &ph_route_list_profiles, print_profiles);
}

const ph_command ph_list_command = {
    .name = "list",
    .group = PH_GROUP_QUERY,
    .position = 10,
    .operands = "[PROFILE]",
    .max_operands = 1,
    .summary = "List the profiles, or one profile's builds and workloads",
    .details = "DEFAULT marks the rows that a query covers unless you select others. `~` marks an "
               "estimate. SAMPLES is an estimate too where hosts have sent addresses. A second "
               "table shows the samples that wait for a binary.",
    .route = &ph_route_list_builds,
    .run = run,
};
