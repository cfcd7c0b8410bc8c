/* load.h: reading a build's names and a window's samples into a profile.
 *
 * `map` translates the build's stored ids to the profile's. All run inside a transaction, and after
 * a failure the profile may only be freed. */
#ifndef PROFHUBD_STORE_LOAD_H
#define PROFHUBD_STORE_LOAD_H

#include "daemon/store/db.h"
#include "model/merge.h"

/* Adds the names and contexts that the map lacks. With `respell`, reads known names again too. */
void load_ids(database *db, int64_t build, bool respell, ph_profile *profile, ph_id_map *map);

/* Whether one of the names that the map lacks is stored as a hash, while the profile spells it. */
bool load_would_hash_a_spelled_name(database *db, int64_t build, const ph_profile *profile,
                                    const ph_id_map *map);

void load_symbols(database *db, int64_t build, ph_profile *profile);

/* Merges all samples of a window. Returns the bytes read. */
uint64_t load_window(database *db, int64_t window, uint64_t folded_seq, ph_profile *profile,
                     const ph_id_map *map);

/* Merges the folded samples of one context, given by its stored id. */
void load_record(database *db, int64_t window, uint32_t context, ph_profile *profile,
                 const ph_id_map *map);

/* Merges a window's deltas after *seq, and moves that on. Stops early once it has read
 * `enough_bytes`. Returns the bytes read. */
uint64_t load_deltas(database *db, int64_t window, uint64_t *seq, uint64_t enough_bytes,
                     ph_profile *profile, const ph_id_map *map);

#endif
