#include "addresses/addresses.h"
#include "cli/collect/source_maps.h"
#include "cli/files/dwarf_units.h"
#include "cli/files/elf_file.h"
#include "cli/output/message.h"
#include "cli/push/binary.h"
#include "command_list.h"
#include "common/memory.h"

#include <stdlib.h>

/* Why addresses cannot be converted with it, though it can have a source map; or NULL. */
static const char *obstacle_to_upload(const ph_binary *binary)
{
    if (!ph_is_build_id(binary->build_id, strlen(binary->build_id)))
        return "it has no build id; link it with -Wl,--build-id";
    ph_elf_file file;
    bool is_split =
        ph_elf_file_open(&file, binary->debug_path ? binary->debug_path : binary->name) &&
        ph_units_are_all_split(file.elf);
    ph_elf_file_close(&file);
    return is_split ? "its debug info is in .dwo files; compile it without -gsplit-dwarf" : NULL;
}

static ph_exit upload_all(const ph_invocation *call, const ph_binaries *binaries, const char *build)
{
    ph_exit status = PH_EXIT_DONE;
    for (size_t i = 0; i < binaries->count && status == PH_EXIT_DONE; i++) {
        const ph_binary *binary = &binaries->items[i];
        const char *obstacle = obstacle_to_upload(binary);
        if (obstacle)
            ph_complain("%s is not uploaded, so the daemon cannot convert its addresses: %s",
                        binary->name, obstacle);
        else
            status = ph_binary_push(call, &(ph_binary_upload){binary->name, binary->debug_path,
                                                              basename(binary->real_path),
                                                              binary->build_id, build});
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
    {"debug-file", "FILE", .help = "The debug info of a stripped binary", .repeatable = true},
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
        "Uploads each binary with its debug file, unless the daemon has it already. The "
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
