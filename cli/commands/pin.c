#include "cli/args/arguments.h"
#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "command_list.h"

#include <string.h>

static void report(json_object *reply)
{
    const char *profile = ph_member_text(reply, "profile");
    const char *build = ph_member_text(reply, "default_build");
    if (json_object_get_boolean(ph_member(reply, "pinned")))
        ph_say("%s: the default build is pinned to %s.", profile, build);
    else if (*build)
        ph_say("%s: no build is pinned; the default is now %s.", profile, build);
    else
        ph_say("%s: no build is pinned.", profile);
    const char *reach = ph_member_text(reply, "reaches");
    if (*reach && strcmp(reach, "local") != 0)
        ph_say("The change is being sent to all aggregators of the profile.");
}

static ph_exit run(const ph_invocation *call)
{
    bool clears = ph_option_value(call, "clear");
    if (clears == (call->operands.count == 2))
        return ph_wrong_usage(call, "give either a BUILD or --clear");
    return ph_request_and_print(call, clears ? &ph_route_unpin : &ph_route_pin, report);
}

static const ph_option options[] = {
    {"clear", .help = "Remove the pin, so that the samples decide the default build again"},
    {0},
};

const ph_command ph_pin_command = {
    .name = "pin",
    .group = PH_GROUP_ADMIN,
    .position = 20,
    .operands = "PROFILE [BUILD]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "Set the build that queries and exports use when no --build is given",
    .details = "The pin holds until `--clear`, or until the build is dropped. In a fleet, the "
               "change is also sent to the aggregators.",
    .route = &ph_route_pin,
    .options = options,
    .run = run,
};
