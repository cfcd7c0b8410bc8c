/* disk_space.h: free space on the store's disk.
 *
 * Removing rows takes space before it gives any back. So what adds to the store stops short of a
 * full disk, where neither `drop` nor retention would work. */
#ifndef PROFHUBD_STORE_DISK_SPACE_H
#define PROFHUBD_STORE_DISK_SPACE_H

#include "daemon/store/store.h"

/* Whether the open transaction may add so many more bytes. If so, they count as taken. */
bool store_reserve_space(store *self, uint64_t bytes, failure *why);

/* Whether the disk takes a commit. Writes and syncs some pages, and leaves no row changed. */
bool store_probe_disk(store *self, failure *why);

#endif
