#include "cli/client/request.h"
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
    return ph_request_and_print(call, &ph_route_snapshot_create, print_created);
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
