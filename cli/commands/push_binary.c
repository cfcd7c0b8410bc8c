#include "addresses/addresses.h"
#include "cli/args/arguments.h"
#include "cli/collect/source_maps.h"
#include "cli/output/message.h"
#include "cli/push/binary.h"
#include "command_list.h"
#include "common/memory.h"

#include <stdlib.h>

static bool has_build_id(const ph_binary *binary)
{
    return ph_is_build_id(binary->build_id, strlen(binary->build_id));
}

/* With --source, a binary without a build id is still of use, for its source map. */
static bool accept_binary(const ph_binary *binary, bool has_source)
{
    if (!has_build_id(binary)) {
        ph_complain("%s is not uploaded, so the daemon cannot convert its addresses: it has no "
                    "build id; link it with -Wl,--build-id%s",
                    binary->name,
                    has_source ? "" : ", or give --source to store only its source map");
        return has_source;
    }
    if (binary->dwp_path || (!binary->has_split_units && binary->missing_units != PH_MOST_UNITS))
        return true;
    ph_complain("%s has its debug info in .dwo files; pack them with 'llvm-dwp -e %s -o %s.dwp', "
                "and push it again",
                binary->name, binary->debug_path ? binary->debug_path : binary->name, binary->name);
    return false;
}

static ph_exit upload_all(const ph_invocation *call, const ph_binaries *binaries, const char *build)
{
    bool accepted = true;
    for (size_t i = 0; i < binaries->count; i++)
        accepted &= accept_binary(&binaries->items[i], ph_option_value(call, "source"));
    ph_exit status = accepted ? PH_EXIT_DONE : PH_EXIT_FAILED;
    for (size_t i = 0; i < binaries->count && status == PH_EXIT_DONE; i++) {
        const ph_binary *binary = &binaries->items[i];
        if (has_build_id(binary))
            status = ph_binary_push(
                call, &(ph_binary_upload){binary->name, binary->debug_path, binary->dwp_path,
                                          basename(binary->real_path), binary->build_id, build});
    }
    return status;
}

static ph_exit run(const ph_invocation *call)
{
    PH_ARRAY(const char *) names = {0};
    for (size_t i = 1; i < call->operands.count; i++)
        PH_APPEND(&names, call->operands.items[i]);
    for (size_t i = 0; i < call->settings.count; i++) {
        const ph_setting *setting = &call->settings.items[i];
        if (strcmp(setting->option->name, "debug-file") == 0)
            PH_APPEND(&names, setting->value);
    }
    ph_binaries binaries;
    const char *build = ph_binaries_load(&binaries, names.items, names.count)
                            ? ph_build_name(call, &binaries)
                            : NULL;
    ph_exit status = build ? upload_all(call, &binaries, build) : PH_EXIT_FAILED;
    if (status == PH_EXIT_DONE)
        status = ph_source_maps_push(call, &binaries, build, PH_MAPS_ALL);
    ph_binaries_clear(&binaries);
    free((void *)names.items);
    return status;
}

static const ph_option options[] = {
    {"source", "DIR",
     .help = "The source tree that the binaries were compiled from. By default, where their debug "
             "info says"},
    {"debug-file", "FILE",
     .help = "The debug info of a stripped binary, or a DWARF package named *.dwp. By default, the "
             "package is BINARY.dwp",
     .repeatable = true},
    {0},
};

const ph_command ph_push_binary_command = {
    .name = "push-binary",
    .group = PH_GROUP_ADD,
    .position = 25,
    .operands = "PROFILE BINARY...",
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .summary = "Store a build's binaries and their source maps",
    .details =
        "Uploads each binary with its debug file and DWARF package, unless the daemon has it "
        "already. The "
        "daemon needs it to convert the samples of `collect --addresses`. A source map lets "
        "samples follow changed source: it has the file and first line of each function, and "
        "a hash of each source line, but no source text. The first BINARY names the build, "
        "as in `collect`, and the build need not have samples yet. A tree given with "
        "--source is refused if the binaries were not compiled from it.",
    .example = "push-binary app build/app --source .",
    .route = &ph_route_push_sources,
    .options = options,
    .run = run,
};
