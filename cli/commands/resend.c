#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "command_list.h"

static void print_count(json_object *reply)
{
    ph_say("%s will be sent again.",
           ph_count_label(ph_member_count(reply, "deltas"), "delta").text);
}

static ph_exit run(const ph_invocation *call)
{
    return ph_request_and_print(call, &ph_route_resend, print_count);
}

const ph_command ph_resend_command = {
    .name = "resend",
    .group = PH_GROUP_ADMIN,
    .position = 70,
    .summary = "Make a daemon send its deltas and commands to the broker again",
    .details = "A daemon keeps what it has sent for `fleet.keep_sent`. An aggregator never "
               "counts a delta twice.",
    .route = &ph_route_resend,
    .run = run,
};
