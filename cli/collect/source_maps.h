/* source_maps.h: giving the daemon the source maps of a build's binaries. */
#ifndef PH_CLI_COLLECT_SOURCE_MAPS_H
#define PH_CLI_COLLECT_SOURCE_MAPS_H

#include "cli/args/command.h"
#include "cli/convert/binary.h"

/* The value of --build, or else the first binary's build id. NULL after reporting. */
const char *ph_build_name(const ph_invocation *call, const ph_binaries *binaries);

typedef enum {
    PH_MAPS_ALL,     /* for push-binary: replace them, and print the replies */
    PH_MAPS_MISSING, /* for collect: only those that the daemon lacks */
    PH_MAPS_IF_FOUND /* the same, but source that is not there or differs is no failure */
} ph_maps_mode;

/* From the tree of --source, or else that which the debug info leads to. Stores nothing if the tree
 * is refused for any binary. Reports its own failure. */
ph_exit ph_source_maps_push(const ph_invocation *call, const ph_binaries *binaries,
                            const char *build, ph_maps_mode mode);

#endif
