/* sum_up.h: making totals (totals.h) over spans of 16 and of 128 days, and discarding stale ones.
 *
 * A total of windows also gives its shapes to those windows, which then store only their counts. */
#ifndef PROFHUBD_STORE_UPKEEP_SUM_UP_H
#define PROFHUBD_STORE_UPKEEP_SUM_UP_H

#include "daemon/store/chunks.h"
#include "daemon/store/store.h"
#include "daemon/store/totals.h"

/* Start it zeroed. It is void after a failure. */
typedef struct {
    int64_t series;            /* that the search has come to */
    total_info total;          /* its id is 0 between two totals */
    PH_ARRAY(int64_t) sources; /* the ids of windows and of shorter totals */
    bool shares_shapes;
    /* One chunk may be large, so a step can end after any source. */
    uint32_t number;
    size_t summed;
    size_t split;
    chunk_merger merger;
    chunk_shape shape;
} sum_up_job;

/* One step for the spans that ended by `ended_by`, and have had no push after `quiet_since`. False
 * if none is left. While the job has a total, pending deletes must wait, as for a roll-up. */
bool store_sum_up_step(store *self, sum_up_job *job, int64_t ended_by, int64_t quiet_since);

void sum_up_job_clear(sum_up_job *job);

#endif
