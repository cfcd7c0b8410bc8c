/* load.h: reading a window's samples into a profile.
 *
 * `map` translates stored ids to the profile's. Both run inside a transaction, and after a failure
 * the profile may only be freed. */
#ifndef PROFHUBD_STORE_LOAD_H
#define PROFHUBD_STORE_LOAD_H

#include "daemon/store/totals.h"
#include "model/merge.h"

void load_window(database *db, const window_info *window, ph_profile *profile,
                 const ph_id_map *map);

/* Merges windows of one series, from totals as far as there are any. Empties the list. A damaged
 * total is passed over, and noted in db->skipped_row. */
void load_windows(database *db, window_list *windows, ph_profile *profile, const ph_id_map *map);

void load_total(database *db, const total_info *total, ph_profile *profile, const ph_id_map *map);

/* Merges only the deltas after that seq, from a window that is not sealed. */
void load_deltas(database *db, int64_t window, uint64_t after, ph_profile *profile,
                 const ph_id_map *map);

#endif
