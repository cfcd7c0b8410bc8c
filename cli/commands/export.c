#include "cli/args/arguments.h"
#include "cli/client/download.h"
#include "cli/client/export_request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "command_list.h"

#include <profhub/io.h>
#include <stdlib.h>
#include <string.h>

static ph_label share_label(json_object *object, const char *key)
{
    return ph_percent_label(json_object_get_double(ph_member(object, key)));
}

static void describe_carrying(json_object *carried)
{
    json_object *samples = ph_member(carried, "samples");
    if (ph_member_count(samples, "probes")) {
        ph_say("No sample was moved: the profile is probe-based, so the compiler places its "
               "samples by probe, and checks each function's checksum.");
        return;
    }
    ph_say("Of the samples, %s stayed in place, %s moved with their lines, and %s were dropped as "
           "their lines are gone or cannot be told apart.",
           share_label(carried, "stayed").text, share_label(carried, "moved").text,
           share_label(carried, "dropped").text);
    if (ph_member_count(samples, "unsure"))
        ph_say("Another %s are in functions whose signature or scope has changed. The compiler "
               "finds those samples only if the mangled name is the same; 'profhub match --source' "
               "checks the new binary.",
               share_label(carried, "unsure").text);
    if (ph_member_count(samples, "unmapped"))
        ph_say("Another %s are in functions that no source map covers, and keep their old line "
               "offsets.",
               share_label(carried, "unmapped").text);
}

static void describe(json_object *answer)
{
    if (ph_member(answer, "carried"))
        describe_carrying(ph_member(answer, "carried"));
    json_object *binary = ph_member(answer, "binary");
    if (binary)
        ph_say("It has %s taken branches of %s, whose build id is %s.",
               ph_member_text(binary, "branches"), ph_member_text(binary, "name"),
               ph_member_text(binary, "build_id"));
    json_object *kept = ph_member(answer, "kept");
    if (kept)
        ph_say("The file keeps %s of the samples, in %s; %s dropped.",
               share_label(kept, "share").text,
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
    if (ph_option_value(call, "allow-unmapped") && !ph_option_value(call, "source"))
        return ph_wrong_usage(call, "--allow-unmapped needs --source");
    bool is_for_bolt = format_name && strcmp(format_name, "bolt") == 0;
    if (is_for_bolt && (given || ph_option_value(call, "source")))
        return ph_wrong_usage(call, "--%s is only for the other formats, not for bolt",
                              given ? "if-similarity-below" : "source");
    double similarity = ph_weight_as_double(share);
    return ph_download_run(call,
                           &(ph_download){.is_text = is_for_bolt || (format && format->is_text),
                                          .describe = describe,
                                          .init_request = ph_export_request_init,
                                          .min_similarity = given ? &similarity : NULL});
}

static const ph_option options[] = {
    {"source", "DIR", .help = "Move the samples to where their lines are in this source tree"},
    {"allow-unmapped",
     .help = "With `--source`: export a build that has no source map as it is, with a warning"},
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
    .summary = "Write the merged profile for clang, rustc, GCC, Go or BOLT",
    .details = "FILE is replaced atomically: if anything fails, the old FILE stays.",
    .example = "export app -o app.prof",
    .route = &ph_route_export,
    .options = options,
    .writes_file = true,
    .run = run,
};
