/* excerpt.h: the records of some windows that tell of a few functions, found by the indexes.
 *
 * Those are all records with an instance of such a function, and for a function without any, one
 * that calls it. All functions run inside one transaction. */
#ifndef PROFHUBD_STORE_EXCERPT_H
#define PROFHUBD_STORE_EXCERPT_H

#include "daemon/store/catalog.h"
#include "daemon/store/record_index.h"

typedef struct {
    uint64_t guid;
    bool is_found;     /* as an instance or a call target */
    bool has_contexts; /* in a dictionary, whether or not these windows use them */
} wanted_function;

typedef PH_ARRAY(wanted_function) wanted_functions;

typedef struct excerpt excerpt;

/* The profile gets the names and contexts that the records need. Work is counted in the time that
 * loading one name takes, and taken off *work_left. All four must outlast the excerpt. */
excerpt *excerpt_new(database *db, ph_profile *profile, wanted_functions *wanted,
                     int64_t *work_left);
void excerpt_free(excerpt *self);

/* In order of id. */
void excerpt_add_window(excerpt *self, const window_info *window);

/* Reads the records, and gives the facts of the windows' builds with their unfolded deltas. False
 * if the work has run out, a dictionary is not yet indexed, or a row that this depends on is
 * damaged. */
bool excerpt_read(excerpt *self, build_facts *facts);

/* `into` has the ids of the profile. */
void excerpt_merge(const excerpt *self, int64_t window, ph_profile *into);

/* The same measure of work, for loading whole all windows that were added. */
int64_t excerpt_work_of_all(const excerpt *self);

#endif
