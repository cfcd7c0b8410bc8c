/* remove.h: taking windows out of the store, inside the writer's transaction.
 *
 * They are gone for queries at once. Their many rows are listed as litter, for later. */
#ifndef PROFHUBD_STORE_REMOVE_H
#define PROFHUBD_STORE_REMOVE_H

#include "daemon/store/store.h"

/* For a window whose samples are in another by now. */
void store_retire_window(store *self, int64_t window);

/* Also removes its series and build if it was their last. */
void store_remove_window(store *self, int64_t window);

/* Lets the fragments of a series that were collected in [since, until) be pushed again, unless
 * a window that is left may hold them. */
void store_forget_keys(store *self, const char *profile, int64_t series, int64_t since,
                       int64_t until);

/* Deletes some litter. False if there is none. */
bool store_clear_litter(store *self);

#endif
