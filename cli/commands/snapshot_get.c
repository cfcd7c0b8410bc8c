#include "cli/client/download.h"
#include "command_list.h"

static ph_exit run(const ph_invocation *call)
{
    return ph_download_run(call, &(ph_download){.is_text = false});
}

const ph_command ph_snapshot_get_command = {
    .name = "snapshot get",
    .group = PH_GROUP_BUILD,
    .position = 80,
    .operands = "PROFILE SHA256 -o FILE|-",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Write a snapshot to a file",
    .details = "The first 8 digits of the hash are enough. FILE is replaced atomically.",
    .route = &ph_route_snapshot_get,
    .writes_file = true,
    .run = run,
};
