/* source_tree.h: the directory of --source. Paths come from debug info or from a daemon, so nothing
 * here reads a file outside the directory, not even through a symbolic link. */
#ifndef PH_CLI_FILES_SOURCE_TREE_H
#define PH_CLI_FILES_SOURCE_TREE_H

#include "base/array.h"
#include "base/bytes.h"

enum { PH_SOURCE_FILE_MAX = 64 << 20 };

typedef struct {
    const char *name; /* as the user gave it */
    char *root;       /* absolute, without symbolic links */
} ph_source_tree;

typedef enum {
    PH_SOURCE_READ,
    PH_SOURCE_MISSING,
    PH_SOURCE_OUTSIDE,
    PH_SOURCE_GENERATED, /* missing, and by the look of it the build makes it */
    PH_SOURCE_HUGE,
    PH_SOURCE_UNREADABLE
} ph_source_status;

/* Reports its own failure. Either way, the caller ends with ph_source_tree_close(). */
bool ph_source_tree_open(ph_source_tree *tree, const char *directory);
void ph_source_tree_close(ph_source_tree *tree);

/* Replaces the bytes of *out with those of the file at the relative `path`. With a NULL `out`, only
 * tells whether it could. Prints nothing. */
ph_source_status ph_source_tree_read(const ph_source_tree *tree, const char *path, ph_buffer *out);

/* Why the file was not read, as a sentence without a full stop that names the file. To free(). */
char *ph_source_tree_problem(const ph_source_tree *tree, const char *path, ph_source_status status);

typedef PH_ARRAY(char *) ph_source_paths;

/* The relative paths of the C, C++, Rust and Go files, sorted. Hidden directories and symbolic
 * links are left out. */
ph_source_paths ph_source_tree_list(const ph_source_tree *tree);
void ph_source_paths_clear(ph_source_paths *paths);

#endif
