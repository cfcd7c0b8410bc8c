#include "cli/output/fragments.h"
#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "command_list.h"

static void print_list(json_object *reply)
{
    size_t shown = ph_member_length(reply, "fragments");
    if (shown)
        ph_fragments_print(reply);
    else
        ph_say("No fragments are listed for this selection.");
    if (shown < ph_member_count(reply, "total"))
        ph_say("The list is cut at %zu of %s fragments; --top N shows more.", shown,
               ph_member_text(reply, "total"));
    if (ph_member_count(reply, "unlisted"))
        ph_say("Not listed: %s from before profhub recorded single fragments.",
               ph_count_label(ph_member_count(reply, "unlisted"), "fragment").text);
}

static ph_exit run(const ph_invocation *call)
{
    return ph_request_and_print(call, &ph_route_fragments, print_list);
}

const ph_command ph_fragments_command = {
    .name = "fragments",
    .group = PH_GROUP_ADMIN,
    .position = 24,
    .operands = "PROFILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "List the pushed files, with their senders",
    .details = "The latest push comes first. `retract` takes the ids in the first column.",
    .example = "fragments app --largest --since 1d",
    .route = &ph_route_fragments,
    .run = run,
};
