#include "cli/args/arguments.h"
#include "cli/client/download.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "command_list.h"

#include <profhub/io.h>
#include <stdlib.h>

static void describe(json_object *answer)
{
    json_object *kept = ph_member(answer, "kept");
    if (kept)
        ph_say("The file keeps %s of the samples, in %s; %s dropped.",
               ph_percent_label(json_object_get_double(ph_member(kept, "share"))).text,
               ph_count_label(ph_member_count(kept, "records"), "record").text,
               ph_member_text(kept, "dropped_records"));
}

static ph_exit run(const ph_invocation *call)
{
    const char *format_name = ph_option_value(call, "format");
    const ph_format_info *format = format_name ? ph_format_find(format_name) : NULL;
    const char *given = ph_option_value(call, "if-similarity-below");
    ph_weight share = {0, 1};
    if (ph_option_share(call, "if-similarity-below", &share))
        return PH_EXIT_USAGE;
    double similarity = ph_weight_as_double(share);
    return ph_download_run(call, &(ph_download){.is_text = format && format->is_text,
                                                .describe = describe,
                                                .min_similarity = given ? &similarity : NULL});
}

static const ph_option options[] = {
    {"if-similarity-below", "SHARE",
     .help =
         "Replace FILE only if the new profile's similarity to FILE is below SHARE, such as 0.95"},
    {0},
};

const ph_command ph_export_command = {
    .name = "export",
    .group = PH_GROUP_BUILD,
    .position = 10,
    .operands = "PROFILE -o FILE|-",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Write the merged profile for clang, rustc, GCC or Go",
    .details = "FILE is replaced atomically: if anything fails, the old FILE stays.",
    .example = "export app -o app.prof",
    .route = &ph_route_export,
    .options = options,
    .writes_file = true,
    .run = run,
};
