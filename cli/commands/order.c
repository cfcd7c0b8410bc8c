#include "cli/client/download.h"
#include "cli/output/json.h"
#include "cli/output/message.h"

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

static const ph_option options[] = {
    {"format", "FORMAT", .help = "symbols (default) or call-graph"},
    {0},
};

const ph_command ph_order_command = {
    .name = "order",
    .operands = "PROFILE -o FILE|-",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Write a file by which lld lays out the functions",
    .details = "For lld --symbol-ordering-file or --call-graph-ordering-file.",
    .options = {ph_output_option, options, ph_selection_options, ph_json_option},
    .run = run,
};
