/* source_record.h: making a binary's source map from its debug info and its source tree. */
#ifndef PH_CLI_FILES_SOURCE_RECORD_H
#define PH_CLI_FILES_SOURCE_RECORD_H

#include "cli/files/debug_sources.h"
#include "cli/files/source_tree.h"
#include "source/map.h"

typedef struct {
    ph_source_map map;
    size_t unverified_files; /* of the map, for which the debug info has no checksum */
    bool is_elsewhere;       /* the tree has none of the binary's files */
    char *refusal;           /* why the tree is not the binary's; or NULL */
    PH_ARRAY(char *) warnings;
} ph_source_record;

/* `binary` is its name in messages. Prints nothing. */
ph_source_record ph_source_record_make(const ph_debug_sources *sources, const ph_source_tree *tree,
                                       const char *binary);
void ph_source_record_clear(ph_source_record *record);

#endif
