/* disk_space.h: free space on the store's disk.
 *
 * Removing rows takes space before it gives any back. So what adds to the store stops short of a
 * full disk, where neither `drop` nor retention would work. Half of what it leaves is held in the
 * file STORE-reserve, where other programs cannot take it. */
#ifndef PROFHUBD_STORE_DISK_SPACE_H
#define PROFHUBD_STORE_DISK_SPACE_H

#include "daemon/store/store.h"

/* Whether the open transaction may add so many more bytes. If so, they count as taken. */
bool store_reserve_space(store *self, uint64_t bytes, failure *why);

/* Makes the reserve if it is missing. False if the disk is too full for that. */
bool store_keep_reserve(store *self);

/* Before a commit that removes samples. */
void store_spend_reserve_if_full(store *self);

/* How many rows or pages a step that frees space may take on: `most`, or fewer on a nearly full
 * disk. Each may put a few pages into the write-ahead log. */
size_t store_step_within_space(const database *db, size_t most);

/* Whether the disk takes a commit. Writes and syncs some pages, and leaves no row changed. */
bool store_probe_disk(store *self, failure *why);

#endif
