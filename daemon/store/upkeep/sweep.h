/* sweep.h: deleting the names and contexts that no window uses any more.
 *
 * A sweep reads the windows of one dictionary in steps, and then deletes what it has not seen.
 * Pushes in between mark what they use. Samples may move meanwhile only to a new window. A sweep
 * that is cut short starts again, as its dictionary stays marked until the end. */
#ifndef PROFHUBD_STORE_UPKEEP_SWEEP_H
#define PROFHUBD_STORE_UPKEEP_SWEEP_H

#include "daemon/store/store.h"

/* Starts or goes on. False if no dictionary needs a sweep. */
bool store_sweep_step(store *target);

#endif
