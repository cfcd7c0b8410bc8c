/* roll_up.h: merging the windows of one series and day into one.
 *
 * The result spans only the hours that had samples, so that selecting by time stays as exact as it
 * can. It has a new id, which tells cached selections to read it anew. Sealed windows and
 * others are kept apart, so that a window's fragments can either all be retracted, or none. */
#ifndef PROFHUBD_STORE_UPKEEP_ROLL_UP_H
#define PROFHUBD_STORE_UPKEEP_ROLL_UP_H

#include "daemon/store/catalog.h"
#include "daemon/store/upkeep/fold.h"

/* Start it zeroed. It is void after a failure. */
typedef struct {
    int64_t series; /* that the search has come to */
    int64_t target; /* the new window's id; 0 between two days */
    catalog sources;
    uint32_t next_chunk;
} roll_up_job;

/* One step for the days that ended by that time. False if none is left. While the job has a target,
 * pending deletes must wait: the target is listed there, in case the job is never finished. */
bool store_roll_up_step(store *self, roll_up_job *job, fold_job *folding, int64_t ended_by);

void roll_up_job_clear(roll_up_job *job);

#endif
