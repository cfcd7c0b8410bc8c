/* deltas.h: each fragment's own samples, under its seq.
 *
 * A delta starts in `journal`. Once folded, it moves to `archive`, compressed, where it stays until
 * its window is sealed. All functions run inside a transaction. */
#ifndef PROFHUBD_STORE_DELTAS_H
#define PROFHUBD_STORE_DELTAS_H

#include "daemon/store/db.h"

typedef struct {
    uint64_t seq;
    ph_cursor ids; /* as formats/delta/delta.h lays them out */
    ph_cursor samples;
} stored_delta;

static inline uint64_t delta_bytes(const stored_delta *delta)
{
    return ph_cursor_left(&delta->ids) + ph_cursor_left(&delta->samples);
}

void delta_write(database *db, const stored_delta *delta);

/* The delta lasts only for the call. Returns false to stop. */
typedef bool (*delta_visitor)(void *closure, const stored_delta *delta);

/* Visits, in order, the window's deltas after that seq. It must not be sealed, unless they are
 * unfolded. Damage is blamed on the window. */
void deltas_visit(database *db, int64_t window, uint64_t after, delta_visitor visit, void *closure);

/* False if it is in neither table. */
bool delta_visit(database *db, uint64_t seq, delta_visitor visit, void *closure);

/* A delta on its way into the archive, which for a large one takes several transactions. Start it
 * zeroed. It stays right after a rollback, as it writes only in its last step. */
typedef struct {
    uint64_t seq; /* 0 if none is under way */
    ph_buffer plain;
    size_t ids_size;
    size_t compressed; /* of `plain` */
    ph_buffer stored;
} delta_archiver;

void archiver_clear(delta_archiver *self);

/* Both return the bytes that have left the journal. The first must be called again while the
 * archiver has a seq. */
uint64_t delta_archive_some(database *db, delta_archiver *self, uint64_t seq);
uint64_t delta_delete(database *db, uint64_t seq);

#endif
