/* roll_up.h: merging the windows of one series and day into one.
 *
 * The result spans only the hours that had samples, so that selecting by time stays as exact as it
 * can. It has a new id, which tells cached selections to read it anew. */
#ifndef PROFHUBD_STORE_UPKEEP_ROLL_UP_H
#define PROFHUBD_STORE_UPKEEP_ROLL_UP_H

#include "daemon/store/store.h"

/* Merges some windows of one day that ended by that time, in *from_series or a later one. False if
 * there are none. */
bool store_roll_up_step(store *self, int64_t ended_by, int64_t *from_series);

#endif
