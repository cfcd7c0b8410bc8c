/* sparse_ids.h: a dictionary's names and contexts, read one by one as they are needed.
 *
 * All functions that take a database run inside a transaction. */
#ifndef PROFHUBD_STORE_SPARSE_IDS_H
#define PROFHUBD_STORE_SPARSE_IDS_H

#include "daemon/store/names.h"
#include "daemon/store/number_sets.h"

typedef struct {
    dictionary_info info;
    ph_profile *profile;
    /* From stored ids to the profile's. Only the pages that are touched take memory, so an id that
     * has not been read is 0 here, and not PH_NONE. */
    ph_id_map map;
    uint64_t searches; /* of a table or index, so far */
    bool has_failed;   /* a row is missing or damaged, or memory has run out */
} sparse_ids;

/* Close it even if it has failed. */
sparse_ids sparse_ids_open(dictionary_info info, ph_profile *profile);
void sparse_ids_close(sparse_ids *self);

/* Both intern what has that stored id, and return its id in the profile, or PH_NONE. */
uint32_t sparse_name(sparse_ids *self, database *db, uint32_t stored);
uint32_t sparse_context(sparse_ids *self, database *db, uint32_t stored);

/* Both append stored ids. The second stops once the list has `most`. */
void sparse_find_names(sparse_ids *self, database *db, uint64_t guid, number_list *out);
void sparse_find_contexts(sparse_ids *self, database *db, uint32_t function, size_t most,
                          number_list *out);

#endif
