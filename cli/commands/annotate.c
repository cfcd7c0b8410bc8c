#include "cli/args/arguments.h"
#include "cli/client/annotation.h"
#include "cli/output/json.h"
#include "cli/output/listing.h"
#include "cli/output/message.h"
#include "cli/output/names.h"
#include "cli/output/selection.h"
#include "command_list.h"

#include <stdio.h>
#include <stdlib.h>

static void print_annotation(const ph_invocation *call, json_object *annotation)
{
    ph_locations_follow(annotation);
    char *name = ph_readable_name(ph_member_text(annotation, "function"));
    ph_reply_show_selection(annotation);
    putchar('\n');
    ph_say("%s at %s:%s, %s", name, ph_member_text(annotation, "file"),
           ph_member_text(annotation, "first_line"),
           ph_count_label(ph_member_count(annotation, "samples"), "sample").text);
    free(name);
    for (size_t i = 0; i < ph_member_length(annotation, "notes"); i++)
        ph_say("Note: %s.", ph_member_item_text(annotation, "notes", i));
    putchar('\n');
    ph_listing_print(annotation, ph_option_value(call, "all-lines"));
}

static ph_exit run(const ph_invocation *call)
{
    if (!ph_option_value(call, "source"))
        return ph_wrong_usage(call, "give the source tree with --source DIR, such as --source .");
    json_object *annotation;
    ph_exit status = ph_annotation_fetch(call, &annotation);
    if (annotation && ph_option_value(call, "json"))
        puts(ph_json_text(annotation));
    else if (annotation)
        print_annotation(call, annotation);
    json_object_put(annotation);
    return status;
}

static const ph_option options[] = {
    {"source", "DIR", .help = "The source tree: the build's own, or a later one"},
    {"all-lines", .help = "Do not fold long runs of lines without samples"},
    {0},
};

const ph_command ph_annotate_command = {
    .name = "annotate",
    .group = PH_GROUP_QUERY,
    .position = 55,
    .operands = "PROFILE FUNCTION|CONTEXT",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Show a function's source with the samples and calls of each line",
    .details =
        "The build's lines must have been recorded by `collect` or `push-binary`. Samples are "
        "summed over the function's contexts and inlined instances. COUNT is the count of the "
        "line's busiest discriminator. SHARE is the line's part of the function's samples, with "
        "all "
        "discriminators and the code that is inlined there. At a terminal, hot lines are in "
        "colour unless `$NO_COLOR` is set.",
    .example = "annotate app parse --source .",
    .route = &ph_route_lines,
    .options = options,
    .run = run,
};
