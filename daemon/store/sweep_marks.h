/* sweep_marks.h: which names and contexts of a dictionary are known to be in use, while
 * upkeep/sweep.h looks for those that are not. */
#ifndef PROFHUBD_STORE_SWEEP_MARKS_H
#define PROFHUBD_STORE_SWEEP_MARKS_H

#include "model/merge.h"

typedef struct {
    bool *used; /* by stored id */
    size_t count;
    size_t undecided; /* the ids below this are still to be deleted or kept */
} id_marks;

/* Ids that came after the sweep's start count as in use. */
static inline void id_marks_set(id_marks *marks, uint32_t stored)
{
    if (stored < marks->count)
        marks->used[stored] = true;
}

/* None is marked. Free `used`. */
id_marks id_marks_for(size_t count);

/* How far one window has been read. Set `window`, and zero the rest. */
typedef struct {
    int64_t window;
    uint64_t seq;
    bool has_read_deltas;
    uint32_t chunk;
} usage_cursor;

/* A zeroed sweep is none. */
typedef struct {
    int64_t dictionary;
    uint64_t unswept_seq;
    usage_cursor at;
    bool has_read_windows;
    id_marks names;
    id_marks contexts;
} sweep;

/* Spares the stored ids of a fragment for this dictionary. */
void sweep_spare(sweep *self, int64_t dictionary, const ph_id_map *stored);

void sweep_clear(sweep *self);

#endif
