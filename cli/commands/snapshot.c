#include "cli/args/arguments.h"
#include "cli/client/download.h"
#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/selection.h"
#include "cli/output/table.h"
#include "cli/output/units.h"
#include "common/memory.h"

#include <stdlib.h>

static ph_exit ask(const ph_invocation *call, const char *method, void (*print)(json_object *reply))
{
    json_object *reply = NULL;
    ph_request request;
    ph_exit status = ph_request_init(
        &request, call, call->operands.count ? call->operands.items[0] : NULL, "snapshots");
    if (status == PH_EXIT_DONE) {
        request.method = method;
        if (call->operands.count > 1)
            ph_request_descend(&request, call->operands.items[1]);
        ph_request_forward_options(&request, NULL);
        status = ph_request_fetch(&request, &reply);
    }
    if (reply)
        print(reply);
    json_object_put(reply);
    ph_request_clear(&request);
    return status;
}

static void print_created(json_object *reply)
{
    ph_reply_show_selection(reply);
    ph_say("%s of %s:",
           json_object_get_boolean(ph_member(reply, "existed"))
               ? "These bytes are already pinned, as the snapshot"
               : "Pinned the snapshot",
           ph_size_label(ph_member_count(reply, "bytes")).text);
    ph_say("%s", ph_member_text(reply, "sha256"));
}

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

static void print_deleted(json_object *reply)
{
    ph_say("Deleted the snapshot %s.", ph_member_text(reply, "sha256"));
}

static ph_exit run_create(const ph_invocation *call)
{
    return ask(call, "POST", print_created);
}

static ph_exit run_list(const ph_invocation *call)
{
    return ask(call, NULL, print_list);
}

static ph_exit run_get(const ph_invocation *call)
{
    return ph_download_run(
        call, &(ph_download){.resource = "snapshots", .item = call->operands.items[1]});
}

static ph_exit run_delete(const ph_invocation *call)
{
    return ask(call, "DELETE", print_deleted);
}

const ph_command ph_snapshot_create_command = {
    .name = "snapshot create",
    .operands = "PROFILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Pin an export under its SHA-256, for builds that must be reproducible",
    .details = "A snapshot never changes, and outlasts retention and drop. The last line of the\n"
               "output is its hash.",
    .options = {ph_export_options, ph_preinliner_options, ph_selection_options, ph_json_option},
    .run = run_create,
};

const ph_command ph_snapshot_list_command = {
    .name = "snapshot list",
    .operands = "[PROFILE]",
    .max_operands = 1,
    .summary = "List the snapshots, with the selections that made them",
    .options = {ph_json_option},
    .run = run_list,
};

const ph_command ph_snapshot_get_command = {
    .name = "snapshot get",
    .operands = "PROFILE SHA256 -o FILE|-",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Write a snapshot to a file",
    .details = "The first 8 digits of the hash or more will do. FILE is replaced atomically.",
    .options = {ph_output_option, ph_json_option},
    .run = run_get,
};

const ph_command ph_snapshot_delete_command = {
    .name = "snapshot delete",
    .operands = "PROFILE SHA256",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Delete a snapshot for good",
    .options = {ph_json_option},
    .run = run_delete,
};
