#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "command_list.h"

static void print_deleted(json_object *reply)
{
    ph_say("Deleted the snapshot %s.", ph_member_text(reply, "sha256"));
}

static ph_exit run(const ph_invocation *call)
{
    return ph_request_and_print(call, &ph_route_snapshot_delete, print_deleted);
}

const ph_command ph_snapshot_delete_command = {
    .name = "snapshot delete",
    .group = PH_GROUP_BUILD,
    .position = 90,
    .operands = "PROFILE SHA256",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Delete a snapshot permanently",
    .route = &ph_route_snapshot_delete,
    .run = run,
};
