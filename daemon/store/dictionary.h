/* dictionary.h: giving a fragment's names and contexts their stored ids, for the writer.
 *
 * Dictionaries in use are cached within a budget. A small fragment whose dictionary does not fit is
 * looked up in the tables' indexes, so its cost follows its own size. */
#ifndef PROFHUBD_STORE_DICTIONARY_H
#define PROFHUBD_STORE_DICTIONARY_H

#include "daemon/store/names.h"

typedef struct cached_dictionary {
    struct cached_dictionary *next;
    dictionary_info info;
    ph_profile *profile; /* without records */
    ph_id_map to_stored;
    uint64_t last_used;     /* in milliseconds */
    bool has_unindexed;     /* or has had */
    uint32_t unsaved_names; /* these two count the last entries, which `info` and the store lack */
    uint32_t unsaved_contexts;
} cached_dictionary;

typedef struct {
    cached_dictionary *most_recent;
    uint64_t budget;
    bool wants_index; /* one with unindexed entries has had to go, and no push can do without it */
} dictionary_cache;

/* Inside a transaction. New names and contexts get new ids. `fragment` is left as it was. */
void dictionary_learn(dictionary_cache *cache, database *db, int64_t id, ph_profile *fragment,
                      ph_id_map *ids);

/* Must follow dictionary_learn(), before any other use of a dictionary and before the commit. */
void dictionary_flush(dictionary_cache *cache, database *db);

/* Frees the dictionaries that have been idle for long, or for a moment while over the budget. */
void dictionary_trim(dictionary_cache *cache, uint64_t now);

void dictionary_forget(dictionary_cache *cache, int64_t id);

/* Needed after a rollback, which takes back ids that the cache has given out. */
void dictionary_forget_all(dictionary_cache *cache);

#endif
