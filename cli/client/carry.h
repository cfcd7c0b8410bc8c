/* carry.h: works out how the samples of each selected build move to the tree of --source. */
#ifndef PH_CLI_CLIENT_CARRY_H
#define PH_CLI_CLIENT_CARRY_H

#include "cli/args/command.h"
#include "cli/files/source_tree.h"
#include "source/map.h"
#include "source/moves.h"

typedef struct {
    char *name;
    bool has_map; /* without one, the map and the moves are empty */
    ph_source_map map;
    ph_line_moves moves;
} ph_carried_build;

typedef PH_ARRAY(ph_carried_build) ph_carried_builds;

/* Fetches the maps of the builds that the invocation selects of the profile that is its first
 * operand, and plans their moves to the tree. Reports failures, and warns of files that it could
 * not read. Either way, the caller ends with ph_carried_builds_clear(). */
ph_exit ph_carry_plan(const ph_invocation *call, const ph_source_tree *tree,
                      ph_carried_builds *out);

void ph_carried_builds_clear(ph_carried_builds *builds);

#endif
