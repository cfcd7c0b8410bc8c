/* map.h: a source map, which says where the functions of one build were, and has a fingerprint of
 * each line of their files. It holds no source text. A zeroed map is empty. */
#ifndef PH_SOURCE_MAP_H
#define PH_SOURCE_MAP_H

#include "base/arena.h"
#include "base/error.h"
#include "source/fingerprint.h"

enum { PH_SOURCE_PATH_MAX = 4095, PH_SOURCE_LINES_MAX = 1 << 24 };

typedef struct {
    const char *path; /* relative to the tree, with "/" and never ".." */
    uint8_t md5[16];  /* of the file's bytes */
    ph_id_list lines; /* fingerprints; items[0] is line 1 */
} ph_source_file;

typedef struct {
    const char *symbol;  /* as profiles name it: the linkage name, else the name. A clone such as
                            f.llvm.7 has an entry of its own, with the lines of f */
    const char *name;    /* as the source spells it, without scope or template arguments */
    uint32_t file;       /* PH_NONE for a function outside the tree, such as in a system header */
    uint32_t first_line; /* the line that offsets count from; within the file, if there is one */
    uint32_t last_line;  /* the last line of that file that has code of this function */
    bool is_ambiguous;   /* functions in several places have this symbol; `file` is PH_NONE */
    uint64_t guid;       /* of the symbol; ph_source_map_add_function() sets it */
} ph_source_function;

typedef struct {
    PH_ARRAY(ph_source_file) files;
    PH_ARRAY(ph_source_function) functions; /* one for each symbol */
    ph_arena strings;
    ph_index by_path, by_guid;
} ph_source_map;

/* Whether a map may hold the path. */
bool ph_source_path_is_valid(const char *path);

/* Adds a file whose path the map lacks. Copies the path and takes over the lines, even on failure.
 * Returns the file's index, or PH_NONE when out of memory. */
uint32_t ph_source_map_add_file(ph_source_map *map, ph_source_file *file);

/* The same for a file's text. */
uint32_t ph_source_map_add_text(ph_source_map *map, const char *path, const char *text,
                                size_t size);

/* Copies the strings. A symbol that the map has in another place becomes ambiguous. False when out
 * of memory. */
bool ph_source_map_add_function(ph_source_map *map, ph_source_function function);

/* An index, or PH_NONE. */
uint32_t ph_source_map_find_file(const ph_source_map *map, const char *path);

/* By the GUID of a profile's name; NULL if there is none. */
const ph_source_function *ph_source_map_find(const ph_source_map *map, uint64_t guid);

/* Equal for two functions whose lines are the same at each offset; 0 for one without a file. */
uint32_t ph_source_function_digest(const ph_source_map *map, const ph_source_function *function);

void ph_source_map_put(ph_buffer *out, const ph_source_map *map);

/* Checks everything. On failure, *out is empty. */
ph_status ph_source_map_read(ph_cursor in, ph_source_map *out, ph_error *err);

void ph_source_map_clear(ph_source_map *map);

#endif
