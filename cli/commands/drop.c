#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/selection.h"
#include "cli/output/units.h"

#include "cli/args/arguments.h"

#include <stdio.h>

static ph_exit report(const ph_invocation *call, json_object *reply)
{
    bool dropped = json_object_get_boolean(ph_member(reply, "dropped"));
    uint64_t left = ph_member_count(reply, "windows_left");
    if (ph_option_value(call, "json")) {
        puts(ph_json_text(reply));
    } else {
        ph_reply_show_selection(reply);
        ph_say("%s %s, %s %s.", dropped ? "Dropped" : "This would drop",
               ph_count_label(ph_member_count(reply, "windows"), "window").text,
               dropped ? "leaving" : "and leave",
               left ? ph_count_label(left, "other").text
                    : "nothing of the profile but its snapshots");
        if (json_object_get_boolean(ph_member(reply, "ends_pin")))
            ph_say("The pin goes with its build.");
    }
    if (dropped)
        return PH_EXIT_DONE;
    ph_stdout_flush();
    json_object *selection = ph_member(reply, "selection");
    if (ph_member_length(selection, "builds") == 1)
        ph_complain("nothing was dropped: to do it, which cannot be undone, run this with "
                    "--build %s --yes",
                    ph_member_item_text(selection, "builds", 0));
    else
        ph_complain("nothing was dropped: add --yes to do it, which cannot be undone");
    return PH_EXIT_FAILED;
}

static ph_exit run(const ph_invocation *call)
{
    return ph_post_and_report(call, call->operands.items[0], "drop", report);
}

static const ph_option options[] = {
    {"build", "BUILD|all", "Drop this build; --yes needs its whole name", .repeatable = true},
    {"workload", "NAME", "Only this workload (default: all)", .repeatable = true},
    {"method", "METHOD|all", "Only hardware, software, timer or unknown (default: all)",
     .repeatable = true},
    {"since", "TIME", .help = "Only windows that end after this time"},
    {"until", "TIME", .help = "Only windows that start before this time"},
    {"yes", .help = "Do it; without this, only show what would go"},
    {0},
};

const ph_command ph_drop_command = {
    .name = "drop",
    .operands = "PROFILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Remove a selection of a profile's samples for good",
    .details = "Windows go whole, so look at the span of time that it shows. Snapshots stay. The\n"
               "dropped files count again if they are pushed again.",
    .options = {options, ph_json_option},
    .run = run,
};
