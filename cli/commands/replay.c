#include "cli/client/download.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "command_list.h"

#include <inttypes.h>

static void describe(json_object *answer)
{
    ph_say("The file inlines the calls with a count above %" PRIu64 ".",
           ph_member_count(answer, "hot_threshold"));
    ph_say("Compile with clang -O2 -g -fdebug-info-for-profiling, and either");
    ph_say("  -mllvm -cgscc-inline-replay=FILE"
           " -mllvm -cgscc-inline-replay-format=LineDiscriminator");
    ph_say("or, together with -fprofile-sample-use,");
    ph_say("  -mllvm -sample-profile-inline-replay=FILE"
           " -mllvm -sample-profile-inline-replay-format=LineDiscriminator");
}

static ph_exit run(const ph_invocation *call)
{
    return ph_download_run(call, &(ph_download){.is_text = true, .describe = describe});
}

const ph_command ph_replay_command = {
    .name = "replay",
    .group = PH_GROUP_BUILD,
    .position = 30,
    .operands = "PROFILE -o FILE|-",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Write the hot inline candidates as remarks for clang to replay",
    .details = "The command prints the flags to give to clang. Profiles with probes or MD5 names "
               "cannot be replayed.",
    .route = &ph_route_replay,
    .writes_file = true,
    .run = run,
};
