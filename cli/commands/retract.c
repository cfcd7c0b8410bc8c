#include "cli/args/arguments.h"
#include "cli/client/request.h"
#include "cli/output/fleet_reach.h"
#include "cli/output/fragments.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "command_list.h"

#include <inttypes.h>
#include <stdio.h>

static void describe(json_object *reply, bool retracted)
{
    uint64_t total = ph_member_count(reply, "total");
    size_t shown = ph_member_length(reply, "fragments");
    ph_fragments_print(reply);
    if (shown < total)
        ph_say("... and %" PRIu64 " more.", total - shown);
    ph_say("%s %s with %s, %s %s.", retracted ? "Retracted" : "This would retract",
           ph_count_label(total, "fragment").text,
           ph_count_label(ph_member_count(reply, "samples"), "sample").text,
           retracted ? "leaving" : "and leave",
           ph_count_label(ph_member_count(reply, "fragments_left"), "fragment").text);
    if (json_object_get_boolean(ph_member(reply, "ends_pin")))
        ph_say("Retracting all of the pinned build also removes the pin.");
    ph_say("Snapshots that were already taken keep these samples.");
    ph_say_reach_of_removal(reply, retracted);
}

static ph_exit report(const ph_invocation *call, json_object *reply)
{
    bool retracted = json_object_get_boolean(ph_member(reply, "retracted"));
    if (ph_option_value(call, "json"))
        puts(ph_json_text(reply));
    else
        describe(reply, retracted);
    if (retracted)
        return PH_EXIT_DONE;
    ph_stdout_flush();
    ph_complain("nothing was retracted: add --yes to remove these samples permanently");
    return PH_EXIT_FAILED;
}

static ph_exit run(const ph_invocation *call)
{
    if (call->operands.count > 1 && !ph_option_value(call, "fragment"))
        return ph_wrong_usage(call, "the ids of fragments must follow --fragment");
    ph_request request;
    json_object *reply = NULL;
    ph_exit status = ph_request_init(&request, call, &ph_route_retract);
    if (status == PH_EXIT_DONE) {
        ph_request_add_arguments(&request, NULL);
        for (size_t i = 1; i < call->operands.count; i++)
            ph_request_add(&request, "fragment", call->operands.items[i]);
        status = ph_request_ask(&request, &reply);
    }
    if (status == PH_EXIT_DONE)
        status = report(call, reply);
    json_object_put(reply);
    ph_request_clear(&request);
    return status;
}

const ph_command ph_retract_command = {
    .name = "retract",
    .group = PH_GROUP_ADMIN,
    .position = 26,
    .operands = "PROFILE --fragment ID... | --sender NAME",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Take back pushed files, as if they had never been pushed",
    .details = "Either all of the fragments are retracted, or none. This works for "
               "`history.retract_for` after the push, 7 days by default. Snapshots keep the "
               "samples. A retracted file counts again if it is pushed again.",
    .example = "retract app --sender web7 --since 2d --yes",
    .route = &ph_route_retract,
    .run = run,
};
