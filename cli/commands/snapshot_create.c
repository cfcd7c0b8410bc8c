#include "cli/client/export_request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/selection.h"
#include "cli/output/units.h"
#include "command_list.h"

static void print_created(json_object *reply)
{
    ph_reply_show_selection(reply);
    ph_say("%s of %s:",
           json_object_get_boolean(ph_member(reply, "existed"))
               ? "The same export is already kept as the snapshot"
               : "Created the snapshot",
           ph_size_label(ph_member_count(reply, "bytes")).text);
    ph_say("%s", ph_member_text(reply, "sha256"));
}

static ph_exit run(const ph_invocation *call)
{
    ph_request request;
    json_object *reply = NULL;
    ph_exit status = ph_request_init(&request, call, &ph_route_snapshot_create);
    if (status == PH_EXIT_DONE)
        status = ph_export_add_arguments(&request);
    if (status == PH_EXIT_DONE)
        status = ph_request_fetch(&request, &reply);
    if (reply)
        print_created(reply);
    json_object_put(reply);
    ph_request_clear(&request);
    return status;
}

const ph_command ph_snapshot_create_command = {
    .name = "snapshot create",
    .group = PH_GROUP_BUILD,
    .position = 60,
    .operands = "PROFILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Keep an export under its SHA-256, for builds that must be reproducible",
    .details = "A snapshot never changes, and neither retention nor `profhub drop` removes it. The "
               "output ends with the snapshot's hash.",
    .route = &ph_route_snapshot_create,
    .run = run,
};
