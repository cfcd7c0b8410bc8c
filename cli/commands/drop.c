#include "cli/client/request.h"
#include "cli/output/fleet_reach.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/selection.h"
#include "cli/output/units.h"

#include "cli/args/arguments.h"
#include "command_list.h"

#include <stdio.h>

static ph_exit report(const ph_invocation *call, json_object *reply)
{
    bool dropped = json_object_get_boolean(ph_member(reply, "dropped"));
    uint64_t left = ph_member_count(reply, "windows_left");
    if (ph_option_value(call, "json")) {
        puts(ph_json_text(reply));
    } else if (!ph_member_count(reply, "windows")) {
        ph_say("There are no such samples. %s this daemon's binaries that no other build needs.",
               dropped ? "Dropped" : "This would drop");
    } else {
        ph_reply_show_selection(reply);
        ph_say("%s %s, %s %s.", dropped ? "Dropped" : "This would drop",
               ph_count_label(ph_member_count(reply, "windows"), "window").text,
               dropped ? "leaving" : "and leave",
               left ? ph_count_label(left, "other").text
                    : "nothing of the profile but any snapshots");
        if (json_object_get_boolean(ph_member(reply, "ends_pin")))
            ph_say("Dropping the pinned build also removes the pin.");
        ph_say_reach_of_removal(reply, dropped);
    }
    if (dropped)
        return PH_EXIT_DONE;
    ph_stdout_flush();
    json_object *selection = ph_member(reply, "selection");
    if (ph_member_length(selection, "builds") == 1)
        ph_complain("nothing was dropped: to drop these samples permanently, run the command again "
                    "with --build %s --yes",
                    ph_member_item_text(selection, "builds", 0));
    else
        ph_complain("nothing was dropped: add --yes to drop these samples permanently");
    return PH_EXIT_FAILED;
}

static ph_exit run(const ph_invocation *call)
{
    return ph_request_and_report(call, report);
}

const ph_command ph_drop_command = {
    .name = "drop",
    .group = PH_GROUP_ADMIN,
    .position = 30,
    .operands = "PROFILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Remove a selection of a profile's samples permanently",
    .details =
        "Only whole windows (hours or days) are removed, so run without `--yes` first and check "
        "the span of time. Snapshots stay. A dropped file counts again if it is pushed again. In a "
        "fleet, the drop is also sent to the aggregators; from a forwarder, it removes only that "
        "forwarder's fragments there.",
    .example = "drop app --build v1 --yes",
    .route = &ph_route_drop,
    .run = run,
};
