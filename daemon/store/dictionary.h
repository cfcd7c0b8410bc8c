/* dictionary.h: the writer's cache of each build's names and contexts, under their stored ids. */
#ifndef PROFHUBD_STORE_DICTIONARY_H
#define PROFHUBD_STORE_DICTIONARY_H

#include "daemon/store/db.h"
#include "model/merge.h"

typedef struct dictionary {
    struct dictionary *next;
    int64_t build;
    ph_profile *profile; /* has records only while samples are being moved */
    ph_id_map stored;    /* from stored ids to the profile's */
    ph_id_map to_stored;
} dictionary;

typedef struct {
    dictionary *most_recent;
    uint64_t budget;
} dictionary_cache;

/* Loads the dictionary if need be. It lives until the next call on the cache. */
dictionary *dictionary_of(dictionary_cache *cache, database *db, int64_t build);

/* Gives the fragment's names and contexts their stored ids, and stores the new ones. Returns
 * whether a name that was known by its hash got its spelling. */
bool dictionary_learn(dictionary *self, database *db, const ph_profile *fragment, ph_id_map *ids);

void dictionary_forget(dictionary_cache *cache, int64_t build);

/* Needed after a rollback, which takes back ids that the cache has given out. */
void dictionary_forget_all(dictionary_cache *cache);

#endif
