/* sweep.h: deleting the names and contexts that no window of a build uses any more.
 *
 * A sweep reads one window in each step, and then deletes what it has not seen. Pushes in between
 * mark what they use. Samples must not move between windows meanwhile. One that is cut short starts
 * again, as the build stays marked for it until the end. */
#ifndef PROFHUBD_STORE_SWEEP_H
#define PROFHUBD_STORE_SWEEP_H

#include "daemon/store/dictionary.h"

typedef struct {
    bool *used; /* by stored id */
    size_t count;
    size_t undecided; /* the ids below this are still to be deleted or kept */
} id_marks;

/* A zeroed sweep is none. */
typedef struct {
    int64_t build;
    uint64_t unswept_seq;
    int64_t last_window;
    id_marks names;
    id_marks contexts;
} sweep;

/* Starts or goes on. False if no build needs a sweep. */
bool sweep_step(sweep *self, database *db, dictionary_cache *dictionaries);

/* Spares the stored ids of a fragment for this build. */
void sweep_spare(sweep *self, int64_t build, const ph_id_map *stored);

void sweep_clear(sweep *self);

#endif
