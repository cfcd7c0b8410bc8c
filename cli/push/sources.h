/* sources.h: the files that the operands of push stand for. */
#ifndef PH_CLI_PUSH_SOURCES_H
#define PH_CLI_PUSH_SOURCES_H

#include "base/array.h"

typedef struct {
    char *path;      /* as the user would write it; "-" is standard input */
    char *real_path; /* absolute and without links; NULL if it has none, like a pipe */
    char *problem;   /* why it cannot be pushed, or NULL */
} ph_source;

typedef struct {
    PH_ARRAY(ph_source) files;
    bool has_directory;
} ph_sources;

/* Adds a file, or a directory's regular files at any depth, in byte order, without hidden ones.
 * What cannot be listed, and a directory that yields nothing, is added with its problem. */
void ph_sources_add(ph_sources *sources, const char *operand);

void ph_sources_clear(ph_sources *sources);

#endif
