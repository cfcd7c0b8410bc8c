#include "cli/args/arguments.h"
#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "command_list.h"
#include "proto/verify_report.h"

#include <stdio.h>

static ph_exit report(const ph_invocation *call, json_object *reply)
{
    if (ph_option_value(call, "json"))
        puts(ph_json_text(reply));
    else
        ph_verify_report_print(reply, ph_say);
    return ph_verify_report_is_sound(reply) ? PH_EXIT_DONE : PH_EXIT_FAILED;
}

static ph_exit run(const ph_invocation *call)
{
    return ph_request_and_report(call, report);
}

const ph_command ph_verify_command = {
    .name = "verify",
    .group = PH_GROUP_ADMIN,
    .position = 60,
    .summary = "Check everything in the store",
    .details =
        "Changes nothing, and exits with 1 if the store is damaged. For a backup, or a store that "
        "will not open, use `profhubd --verify --db FILE`.",
    .route = &ph_route_verify,
    .run = run,
};
