/* remove.h: taking windows out of the store, inside the writer's transaction.
 *
 * They are gone for queries at once. Their many rows are listed in pending_deletes, for later. */
#ifndef PROFHUBD_STORE_UPKEEP_REMOVE_H
#define PROFHUBD_STORE_UPKEEP_REMOVE_H

#include "daemon/store/store.h"

/* For a window whose fragments are in another by now. */
void store_retire_window(store *self, int64_t window);

/* Returns the id for a window that does not exist yet. Its chunks are listed for deletion. */
int64_t store_reserve_window(store *self);

/* The last is for fragments that make way for others, so their build stays even if it is empty. */
typedef enum { BY_DROP, BY_RETENTION, BY_EXPIRE, BY_RETRACT, BY_REPLACEMENT } removal_cause;

/* With its keys, and its series and build if it was their last. The log tells of the removal once
 * it is committed. */
void store_remove_window(store *self, int64_t window, removal_cause cause);

/* Makes a window what it would be had the fragments with these seqs, which ascend, never come. It
 * must not be sealed. The rest of its fragments get a new window, which is then folded again. */
void store_retract(store *self, int64_t window, const uint64_t *seqs, size_t count,
                   removal_cause cause);

/* Seals some windows whose hours, and last pushes, are before that time. False if there are none.
 */
bool store_seal_some(store *self, int64_t before);

#endif
