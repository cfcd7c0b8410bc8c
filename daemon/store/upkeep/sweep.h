/* sweep.h: deleting the names and contexts that no window of a build uses any more.
 *
 * A sweep reads one window in each step, and then deletes what it has not seen. Pushes in between
 * mark what they use. Samples must not move between windows meanwhile. One that is cut short starts
 * again, as the build stays marked for it until the end. */
#ifndef PROFHUBD_STORE_UPKEEP_SWEEP_H
#define PROFHUBD_STORE_UPKEEP_SWEEP_H

#include "daemon/store/dictionary.h"
#include "daemon/store/sweep_marks.h"

/* Starts or goes on. False if no build needs a sweep. */
bool sweep_step(sweep *self, database *db, dictionary_cache *dictionaries);

#endif
