/* plan.h: works out where the functions of an old build, and their lines, are in a new source tree.
 * docs/reference/matching-lines.md has the rules. */
#ifndef PH_SOURCE_PLAN_H
#define PH_SOURCE_PLAN_H

#include "source/map.h"
#include "source/moves.h"

/* How much of the tree is searched for functions that have left their file. */
enum { PH_SEARCH_FILES_MAX = 10000, PH_SEARCH_BYTES_MAX = 64 << 20 };

typedef enum {
    PH_TREE_FILE_READ,
    PH_TREE_FILE_MISSING, /* so its functions are somewhere else, or gone */
    PH_TREE_FILE_UNKNOWN, /* it cannot be read, so the moves do not list its functions */
} ph_tree_file_status;

typedef struct {
    /* Replaces the bytes of *text with the file's, which are fewer than 1 GiB. `is_sampled` tells a
     * file that has functions of the map from one that is only searched. */
    ph_tree_file_status (*read)(void *closure, const char *path, bool is_sampled, ph_buffer *text);
    /* The paths of the tree's source files, which must outlast the planning. Called at most once,
     * and only if a function is missing from its file. */
    const char *const *(*list)(void *closure, size_t *count);
    void *closure;
    const char *root; /* the tree's absolute path, or NULL */
} ph_new_tree;

/* Lists every function of the map but the ambiguous ones and those of unknown files, sorted. Fails
 * only for lack of memory, and then *out is empty. Sets *is_cut_short, unless that is NULL, to
 * whether the search stopped at its limits with a function still missing. */
ph_status ph_plan_moves(const ph_source_map *map, const ph_new_tree *tree, ph_line_moves *out,
                        bool *is_cut_short, ph_error *err);

#endif
