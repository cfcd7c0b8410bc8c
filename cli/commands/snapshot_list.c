#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/table.h"
#include "cli/output/units.h"
#include "command_list.h"
#include "common/memory.h"

#include <stdlib.h>

/* A string to free(). */
static char *options_of(json_object *snapshot)
{
    ph_buffer text = {0};
    json_object *options = ph_member(snapshot, "options");
    for (struct lh_entry *at = options ? lh_table_head(json_object_get_object(options)) : NULL; at;
         at = lh_entry_next(at)) {
        ph_put_string(&text, text.size ? " " : "");
        ph_put_string(&text, lh_entry_k(at));
        ph_put_string(&text, "=");
        ph_put_string(&text, ph_member_text(options, lh_entry_k(at)));
    }
    return must_have(ph_buffer_take_string(&text));
}

static void add_snapshot(ph_table *table, json_object *snapshot)
{
    json_object *selection = ph_member(snapshot, "selection");
    char *cells[] = {ph_sprintf("%.16s", ph_member_text(snapshot, "sha256")),
                     ph_member_joined(selection, "builds"),
                     ph_member_joined(selection, "workloads"), options_of(snapshot)};
    ph_cell(table, cells[0]);
    ph_cell_member(table, selection, "profile");
    ph_cell(table, ph_minute_label(ph_member_text(snapshot, "created")).text);
    ph_cell(table, ph_size_label(ph_member_count(snapshot, "bytes")).text);
    ph_cell(table, ph_minute_label(ph_member_text(selection, "since")).text);
    ph_cell(table, ph_minute_label(ph_member_text(selection, "until")).text);
    for (size_t i = 1; i < PH_LENGTH(cells); i++)
        ph_cell(table, *cells[i] ? cells[i] : "-");
    for (size_t i = 0; i < PH_LENGTH(cells); i++)
        free(cells[i]);
}

static void print_list(json_object *reply)
{
    static const ph_column columns[] = {
        {"SNAPSHOT", PH_LEFT}, {"PROFILE", PH_LEFT},   {"CREATED (UTC)", PH_LEFT},
        {"SIZE", PH_RIGHT},    {"SINCE", PH_LEFT},     {"UNTIL", PH_LEFT},
        {"BUILDS", PH_LEFT},   {"WORKLOADS", PH_LEFT}, {"OPTIONS", PH_LEFT}};
    size_t count = ph_member_length(reply, "snapshots");
    if (!count) {
        ph_say("No snapshots. Make one with 'profhub snapshot create PROFILE'.");
        return;
    }
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < count; i++)
        add_snapshot(&table, ph_member_item(reply, "snapshots", i));
    ph_table_finish(&table);
}

static ph_exit run(const ph_invocation *call)
{
    return ph_request_and_print(
        call, call->operands.count ? &ph_route_snapshot_list : &ph_route_snapshot_list_all,
        print_list);
}

const ph_command ph_snapshot_list_command = {
    .name = "snapshot list",
    .group = PH_GROUP_BUILD,
    .position = 70,
    .operands = "[PROFILE]",
    .max_operands = 1,
    .summary = "List the snapshots, with the selections that made them",
    .route = &ph_route_snapshot_list,
    .run = run,
};
