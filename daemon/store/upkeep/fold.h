/* fold.h: moving deltas into their window's chunks, in short steps.
 *
 * A fold takes some of one window's deltas, and works through the chunks in order. The window's row
 * says how far it has come, so readers and a restart see each sample once. */
#ifndef PROFHUBD_STORE_UPKEEP_FOLD_H
#define PROFHUBD_STORE_UPKEEP_FOLD_H

#include "daemon/store/batch.h"
#include "daemon/store/deltas.h"
#include "daemon/store/store.h"

/* The deltas that a fold keeps in memory between its steps. Start it zeroed. */
typedef struct {
    int64_t window;     /* 0 if no fold is under way */
    uint64_t rollbacks; /* the store's, at its start */
    uint64_t last_seq;
    uint64_t bytes;
    ph_arena copies;
    PH_ARRAY(stored_delta) deltas; /* until they are cut into pieces */
    uint32_t first_chunk;
    PH_ARRAY(record_piece) pieces; /* by chunk */
    size_t next;
    uint64_t new_chunks;     /* that this step has added to the window */
    delta_archiver archiver; /* between folds */
} fold_job;

void fold_job_clear(fold_job *job);

/* Inside a transaction: one step of the fold under way, or else of a new one for that window. */
void store_fold_some(store *self, fold_job *job, int64_t window);

/* Inside a transaction: gives some unindexed names and contexts their rows, if the disk has space.
 */
bool store_index_some(store *self);

typedef enum { FOLD_WORKED, FOLD_IDLE, FOLD_FAILED } fold_outcome;

/* One transaction, which folds or else trims the folded deltas in the journal to `keep_bytes`.
 * Damage is no failure: its window is set aside. */
fold_outcome store_fold_step(store *self, fold_job *job, uint64_t keep_bytes, failure *why);

#endif
