#include "cli/arguments.h"
#include "cli/download.h"

#include <strings.h>

static ph_exit run(const ph_invocation *call)
{
    const char *format = ph_option_value(call, "format");
    return ph_download_run(call, &(ph_download){.is_text = format && !strcasecmp(format, "text")});
}

static const ph_option options[] = {
    {"format", "FORMAT", .help = "extbinary (default), text or binary"},
    {"md5", .help = "Write hashes in place of names (extbinary)"},
    {"compress", .help = "Compress the sections (extbinary)"},
    {"symbol-list", .help = "Include the symbol list (extbinary)"},
    {"split-layout", .help = "Mark functions without inlinees, for ThinLTO to skip"},
    {"no-vtables", .help = "Leave out vtable counts, which LLVM 19 and older cannot read"},
    {"allow-empty", .help = "Write a profile without functions if the selection has none"},
    {0},
};

const ph_command ph_export_command = {
    .name = "export",
    .operands = "PROFILE -o FILE|-",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Write the merged profile, for clang -fprofile-sample-use",
    .details = "FILE is replaced atomically: if anything fails, it stays as it was.",
    .options = {ph_output_option, options, ph_selection_options, ph_json_option},
    .run = run,
};
