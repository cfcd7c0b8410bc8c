#include "cli/args/arguments.h"
#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "proto/verify_report.h"

#include <stdio.h>

static ph_exit run(const ph_invocation *call)
{
    json_object *reply = NULL;
    ph_request request;
    ph_exit status = ph_request_init(&request, call, NULL, "verify");
    if (status == PH_EXIT_DONE)
        status = ph_request_ask(&request, &reply);
    if (status == PH_EXIT_DONE) {
        if (ph_option_value(call, "json"))
            puts(ph_json_text(reply));
        else
            ph_verify_report_print(reply, ph_say);
        status = ph_verify_report_is_sound(reply) ? PH_EXIT_DONE : PH_EXIT_FAILED;
    }
    json_object_put(reply);
    ph_request_clear(&request);
    return status;
}

const ph_command ph_verify_command = {
    .name = "verify",
    .operands = "",
    .summary = "Check everything in the store",
    .details =
        "Ends with 1 if the store is damaged, and changes nothing. For a backup, or a store\n"
        "that will not open, use 'profhubd --verify --db FILE'.",
    .options = {ph_json_option},
    .run = run,
};
