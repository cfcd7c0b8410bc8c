#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/units.h"

static ph_exit run(const ph_invocation *call)
{
    json_object *reply = NULL;
    ph_request request;
    ph_exit status = ph_request_init(&request, call, NULL, "resend");
    if (status == PH_EXIT_DONE) {
        request.method = "POST";
        ph_request_forward_options(&request, NULL);
        status = ph_request_fetch(&request, &reply);
    }
    if (reply)
        ph_say("%s will be sent again.",
               ph_count_label(ph_member_count(reply, "deltas"), "delta").text);
    json_object_put(reply);
    ph_request_clear(&request);
    return status;
}

static const ph_option options[] = {
    {"since", "TIME", .help = "Only those sent at this time or later (default: all it has kept)"},
    {0},
};

const ph_command ph_resend_command = {
    .name = "resend",
    .operands = "",
    .summary = "Make a forwarder send its deltas to the broker again",
    .details = "It keeps them for fleet.keep_sent. An aggregator counts none twice.",
    .options = {options, ph_json_option},
    .run = run,
};
