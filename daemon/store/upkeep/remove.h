/* remove.h: taking windows out of the store, inside the writer's transaction.
 *
 * They are gone for queries at once. Their many rows are listed in pending_deletes, for later. */
#ifndef PROFHUBD_STORE_UPKEEP_REMOVE_H
#define PROFHUBD_STORE_UPKEEP_REMOVE_H

#include "daemon/store/store.h"

/* For a window whose samples are in another by now. */
void store_retire_window(store *self, int64_t window);

typedef enum { BY_DROP, BY_RETENTION, BY_EXPIRE } removal_cause;

/* With its keys, and its series and build if it was their last. The log tells of the removal once
 * it is committed. */
void store_remove_window(store *self, int64_t window, removal_cause cause);

/* Deletes some of the rows that removed windows and builds left. False if there are none. */
bool store_run_pending_deletes(store *self);

#endif
