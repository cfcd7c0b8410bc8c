#include "cli/args/arguments.h"
#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"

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
}

static ph_exit run(const ph_invocation *call)
{
    bool clears = ph_option_value(call, "clear");
    if (clears == (call->operands.count == 2))
        return ph_wrong_usage(call, "give either a BUILD or --clear");
    json_object *reply = NULL;
    ph_request request;
    ph_exit status = ph_request_init(&request, call, call->operands.items[0], "pin");
    if (status == PH_EXIT_DONE) {
        request.method = clears ? "DELETE" : "POST";
        if (!clears)
            ph_request_add(&request, "build", call->operands.items[1]);
        status = ph_request_fetch(&request, &reply);
    }
    if (reply)
        report(reply);
    json_object_put(reply);
    ph_request_clear(&request);
    return status;
}

static const ph_option options[] = {
    {"clear", .help = "Let the samples choose the default build again", .local = true},
    {0},
};

const ph_command ph_pin_command = {
    .name = "pin",
    .operands = "PROFILE [BUILD]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "Set the build that answers cover when no --build is given",
    .details = "The pin holds until --clear, or until that build is dropped.",
    .options = {options, ph_json_option},
    .run = run,
};
