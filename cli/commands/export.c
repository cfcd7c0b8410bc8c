#include "cli/args/arguments.h"
#include "cli/client/download.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/units.h"

#include <stdlib.h>
#include <strings.h>

static void describe(json_object *answer)
{
    json_object *kept = ph_member(answer, "kept");
    if (kept)
        ph_say("It keeps %s of the samples, in %s; %s dropped.",
               ph_percent_label(json_object_get_double(ph_member(kept, "share"))).text,
               ph_count_label(ph_member_count(kept, "records"), "record").text,
               ph_member_text(kept, "dropped_records"));
}

static ph_exit run(const ph_invocation *call)
{
    const char *format = ph_option_value(call, "format");
    const char *given = ph_option_value(call, "if-similarity-below");
    ph_weight share = {0, 1};
    if (ph_option_share(call, "if-similarity-below", &share))
        return PH_EXIT_USAGE;
    double similarity = ph_weight_as_double(share);
    return ph_download_run(call, &(ph_download){.is_text = format && !strcasecmp(format, "text"),
                                                .describe = describe,
                                                .min_similarity = given ? &similarity : NULL});
}

static const ph_option options[] = {
    {"if-similarity-below", "X", "Leave FILE untouched while it is this similar, from 0 to 1",
     .local = true},
    {0},
};

const ph_option ph_export_options[] = {
    {"format", "FORMAT", .help = "extbinary (default), text, binary, gcov or pprof"},
    {"gcov-version", "VERSION",
     .help = "2 (default) for GCC 12 to 15, 3 for 16, 1 for older, or llvm"},
    {"md5", .help = "Write hashes in place of names (extbinary)"},
    {"compress", .help = "Compress the sections (extbinary)"},
    {"symbol-list", .help = "Include the symbol list (extbinary)"},
    {"split-layout", .help = "Mark functions without inlinees, for ThinLTO to skip"},
    {"vtables", .help = "Include vtable counts, which LLVM 21 and older cannot read"},
    {"no-vtables", .help = "Leave them out, as by default, and do not warn of it"},
    {"allow-empty", .help = "Write a profile without functions if the selection has none"},
    {"raw-counts", .help = "Do not keep what a thin profile missed from being cold"},
    {"layout", "LAYOUT", .help = "keep (default), flat or nested"},
    {"infer-callers", .help = "Add the calls that contexts imply but their callers lack"},
    {"preinline", .help = "Keep the contexts worth inlining, and merge the rest"},
    {"merge-cold", .help = "Merge cold contexts by their last frames"},
    {"cold-frames", "N", .help = "How many of those (default: 1)"},
    {"trim-cold", .help = "Drop cold contexts"},
    {"outline-cold", .help = "Move inlinees that are not hot to their functions' own records"},
    {"hot-threshold", "N", .help = "The total that is hot (default: the summary's)"},
    /* Passed on when repeated, so that the daemon refuses what would otherwise be ignored. */
    {"function", "RE", .help = "Keep only the records whose name matches", .repeatable = true},
    {"no-function", "RE", .help = "Drop the records whose name matches", .repeatable = true},
    {"max-size", "BYTES", .help = "Drop the coldest records until the file fits, as in 10MiB"},
    {0},
};

const ph_command ph_export_command = {
    .name = "export",
    .operands = "PROFILE -o FILE|-",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Write the merged profile for clang, rustc, GCC or Go",
    .details = "FILE is replaced atomically: if anything fails, it stays as it was.",
    .options = {ph_output_option, options, ph_export_options, ph_preinliner_options,
                ph_selection_options, ph_json_option},
    .run = run,
};
