/* locate.h: finds a function of an old build in one file of the new tree, and pairs its lines. */
#ifndef PH_SOURCE_LOCATE_H
#define PH_SOURCE_LOCATE_H

#include "source/outline.h"

/* A path with its lines then and now. Either side may be empty. */
typedef struct {
    const char *path;
    ph_line_table old;
    ph_id_list first_lines; /* the numbers of the old lines where functions started, ascending */
    ph_outline new;
    uint32_t *partners; /* of the old lines in a diff of the whole file; NULL until needed */
} ph_file_versions;

typedef struct {
    const char *name;
    ph_file_versions *file;
    uint32_t start, end; /* in file->old, and not empty */
} ph_old_function;

typedef struct {
    ph_file_versions *file; /* NULL if the function was not found */
    uint32_t line;          /* in file->new */
    ph_word new_name;       /* of length 0 unless it was renamed */
    uint32_t score;         /* how well it matches, to choose between files */
} ph_function_place;

typedef struct {
    ph_word old_name, new_name;
} ph_rename;

/* What the searches for one build's functions share. Start it zeroed. */
typedef struct {
    PH_ARRAY(ph_rename) renames;
    ph_index by_new_name;
    uint64_t rename_attempts;
    ph_id_list partners, hashes;
    ph_buffer line;
    bool failed; /* out of memory; results mean nothing from then on */
} ph_locator;

/* In the file that the function was in. */
ph_function_place ph_locate_in_own_file(ph_locator *locator, const ph_old_function *function);

/* In another file, where a function of that name needs most of the old lines to be believed. */
ph_function_place ph_locate_moved(ph_locator *locator, const ph_old_function *function,
                                  ph_file_versions *file);

/* In any file: the one new function that differs only in its name, and in those of the renames. */
ph_function_place ph_locate_renamed(ph_locator *locator, const ph_old_function *function,
                                    ph_file_versions *file);

/* From now on, a line that has the new name matches the same line with the old name. Both names
 * must outlast the locator. */
void ph_locator_add_rename(ph_locator *locator, ph_rename rename);

/* For each line of the function, the line of place.file->new that is the same, or PH_NONE. Valid
 * until the locator's next use. NULL when out of memory. */
const uint32_t *ph_pair_function(ph_locator *locator, const ph_old_function *function,
                                 ph_function_place place);

/* The same for all old lines of a file, valid as long as the file. */
const uint32_t *ph_pair_file(ph_locator *locator, ph_file_versions *file);

void ph_locator_clear(ph_locator *locator);
void ph_file_versions_clear(ph_file_versions *file);

#endif
