/* fold.h: moving the journal into one row for each (window, context). */
#ifndef PROFHUBD_STORE_UPKEEP_FOLD_H
#define PROFHUBD_STORE_UPKEEP_FOLD_H

#include "daemon/store/store.h"

/* One short transaction that folds some of one window's deltas into its records, and trims folded
 * deltas down to `keep_bytes`. */
bool store_fold_step(store *self, uint64_t keep_bytes, failure *why);

#endif
