#include "cli/collect/source_maps.h"
#include "command_list.h"
#include "common/memory.h"

#include <stdlib.h>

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
    ph_exit status =
        build ? ph_source_maps_push(call, &binaries, build, PH_MAPS_ALL) : PH_EXIT_FAILED;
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
    .summary = "Store a build's source map, so that its samples can follow changed source",
    .details = "Stores the file and first line of each function, and a hash of each source line. "
               "Neither the binary nor any source text is sent. The first BINARY names the build, "
               "as in `collect`, and the build need not have samples yet. A source tree that the "
               "binaries were not compiled from is refused.",
    .example = "push-binary app build/app --source .",
    .route = &ph_route_push_sources,
    .options = options,
    .run = run,
};
