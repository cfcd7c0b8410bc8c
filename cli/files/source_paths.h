/* source_paths.h: from the paths in debug info to the files of a source tree. */
#ifndef PH_CLI_FILES_SOURCE_PATHS_H
#define PH_CLI_FILES_SOURCE_PATHS_H

#include "cli/files/debug_sources.h"
#include "cli/files/source_tree.h"

/* A header of the system, or a library that came with the compiler or its package manager. */
bool ph_is_system_source(const char *path);

/* For each file of `sources`, its path in the tree, where the file may still be missing; or NULL if
 * it belongs elsewhere. The tree may have moved since it was compiled. */
ph_source_paths ph_source_paths_in_tree(const ph_debug_sources *sources,
                                        const ph_source_tree *tree);

/* The top of the tree that the binary at that absolute path was compiled from, to free(); or NULL
 * if there is no such tree on this machine. */
char *ph_source_tree_guess(const ph_debug_sources *sources, const char *binary);

#endif
