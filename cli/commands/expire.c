#include "cli/args/arguments.h"
#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/table.h"
#include "cli/output/units.h"
#include "command_list.h"

#include <stdio.h>

static void print_profiles(json_object *reply)
{
    static const ph_column columns[] = {{"PROFILE", PH_LEFT},    {"WINDOWS", PH_RIGHT},
                                        {"FRAGMENTS", PH_RIGHT}, {"SINCE (UTC)", PH_LEFT},
                                        {"UNTIL", PH_LEFT},      {"WINDOWS LEFT", PH_RIGHT}};
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < ph_member_length(reply, "profiles"); i++) {
        json_object *profile = ph_member_item(reply, "profiles", i);
        ph_cell_member(&table, profile, "name");
        ph_cell_member(&table, profile, "windows");
        ph_cell_member(&table, profile, "fragments");
        ph_cell(&table, ph_minute_label(ph_member_text(profile, "since")).text);
        ph_cell(&table, ph_minute_label(ph_member_text(profile, "until")).text);
        ph_cell_member(&table, profile, "windows_left");
    }
    ph_table_finish(&table);
}

static ph_exit report(const ph_invocation *call, json_object *reply)
{
    bool removed = json_object_get_boolean(ph_member(reply, "removed"));
    bool found_any = ph_member_length(reply, "profiles");
    if (ph_option_value(call, "json")) {
        puts(ph_json_text(reply));
    } else if (found_any) {
        ph_say(removed ? "Removed:" : "These samples are older than history.retention:");
        print_profiles(reply);
    } else {
        ph_say("No window ended by %s, so there is nothing to remove.",
               ph_member_text(reply, "until"));
    }
    if (removed || !found_any)
        return PH_EXIT_DONE;
    ph_stdout_flush();
    ph_complain("nothing was removed: to remove these samples permanently, add --until %s --yes",
                ph_member_text(reply, "until"));
    return PH_EXIT_FAILED;
}

static ph_exit run(const ph_invocation *call)
{
    return ph_request_and_report(call, report);
}

const ph_command ph_expire_command = {
    .name = "expire",
    .group = PH_GROUP_ADMIN,
    .position = 40,
    .summary = "Confirm a large removal that retention is holding back",
    .details = "The daemon waits for this command before it removes many old samples at once, as "
               "after a jump of the clock or a shorter `history.retention`.",
    .route = &ph_route_expire,
    .run = run,
};
