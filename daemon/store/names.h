/* names.h: a dictionary's rows: the names and contexts that stored samples refer to by id.
 *
 * Builds of one profile share a dictionary. Its rows never change, and an id is never given out
 * again. A name's hash and its spelling are two rows, so that what only one fragment has spelled
 * goes when that fragment goes. All functions run inside a transaction. */
#ifndef PROFHUBD_STORE_NAMES_H
#define PROFHUBD_STORE_NAMES_H

#include "daemon/store/unindexed.h"
#include "model/merge.h"

/* The indexes on both tables are in parts of 2^17 ids, so that new rows touch few pages. */
#define INDEX_PART "id >> 17"
enum { INDEX_PART_BITS = 17 };

enum { SPELLED_NAMES = 1, HASHED_NAMES = 2 };

typedef struct {
    int64_t id;
    uint32_t names; /* these two are the ids given out so far */
    uint32_t contexts;
    unsigned sorts; /* of names that it has had */
} dictionary_info;

dictionary_info dictionary_read(database *db, int64_t id);

/* The dictionary for a new build, whose first fragment has those sorts of names. */
int64_t dictionary_for_new_build(database *db, const char *profile, unsigned sorts);

unsigned sorts_of_names(const ph_names *names);

/* Gives the entry the next id of `into`, which dictionary_save() must follow. With `batches` it
 * gets no row yet. A dictionary that has unindexed entries takes no rows. */
uint32_t dictionary_add(database *db, dictionary_info *into, dictionary_entry entry,
                        unindexed_writer *batches);
void dictionary_save(database *db, const dictionary_info *info);

/* Gives some unindexed entries their rows. False if there are none. */
bool dictionaries_index_some(database *db);

/* Both return an id or PH_NONE, and read only a few rows. They miss unindexed entries. */
uint32_t name_find(database *db, const dictionary_info *in, uint64_t guid, bool is_spelled);
uint32_t context_find(database *db, const dictionary_info *in, uint32_t parent, ph_location site,
                      uint32_t function);

/* A hash's stand-in where it must not be joined with its spelling. It is its own inverse. */
static inline uint64_t guid_kept_apart(uint64_t guid)
{
    return ~guid;
}

typedef struct {
    bool keeps_hashes_apart;
    const bool *may_spell; /* by stored id; NULL allows all */
    /* If set, the names that this refuses become PH_SKIPPED, and so do their contexts. */
    bool (*wants)(const void *closure, const ph_name *name);
    const void *closure;
} load_options;

/* Interns the names and contexts that the map lacks, and extends the map from stored ids to the
 * profile's. Deleted and damaged rows become PH_NONE. After a failure the profile may only be
 * freed. */
void load_ids(database *db, const dictionary_info *from, load_options options, ph_profile *profile,
              ph_id_map *map);

/* Whether one of the names that the map lacks is stored as a hash, while the profile spells it. */
bool load_would_hash_a_spelled_name(database *db, int64_t dictionary, const ph_profile *profile,
                                    const ph_id_map *map);

#endif
