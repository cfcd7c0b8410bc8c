/* sources.h: the files that the operands of push stand for. */
#ifndef PH_CLI_PUSH_SOURCES_H
#define PH_CLI_PUSH_SOURCES_H

#include "base/array.h"
#include "base/bytes.h"

typedef struct {
    char *path;            /* as the user would write it; "-" is standard input */
    const char *made_from; /* the name that the daemon gets in place of the path, or NULL */
    char *problem;         /* why it cannot be pushed, or NULL */
    char *key;             /* once it has been read */
    bool is_member;        /* of an archive, so that it has no path of its own on disk */
    ph_buffer content;     /* of a member, until the daemon has answered */
    bool goes_again;       /* alone, as its bundle was refused */
} ph_source;

typedef struct {
    PH_ARRAY(ph_source) files;
    bool has_directory;
} ph_sources;

/* Adds a file, or a directory's regular files at any depth, in byte order, without hidden ones.
 * What cannot be listed, and a directory that yields nothing, is added with its problem. */
void ph_sources_add(ph_sources *sources, const char *operand);

void ph_source_clear(ph_source *source);
void ph_sources_clear(ph_sources *sources);

#endif
