#include "cli/client/download.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "command_list.h"

#include <string.h>

static void describe(json_object *answer)
{
    bool has_calls = strcmp(ph_member_text(answer, "format"), "call-graph") == 0;
    ph_say("Compile with -ffunction-sections, and link with");
    ph_say("  -fuse-ld=lld -Wl,--%s-ordering-file=FILE", has_calls ? "call-graph" : "symbol");
}

static ph_exit run(const ph_invocation *call)
{
    return ph_download_run(call, &(ph_download){.is_text = true, .describe = describe});
}

const ph_command ph_order_command = {
    .name = "order",
    .group = PH_GROUP_BUILD,
    .position = 40,
    .operands = "PROFILE -o FILE|-",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Write a function ordering file for lld",
    .details = "Give FILE to lld with `--symbol-ordering-file` or `--call-graph-ordering-file`.",
    .route = &ph_route_order,
    .writes_file = true,
    .run = run,
};
