/* arrivals.h: the deltas that have reached an aggregator, whether or not it could merge them.
 *
 * An origin numbers its deltas from 1 and sends them in order, so the numbers that are absent
 * before a later one form a gap. A gap counts for as long as its profile has a window that began
 * before the gap was found. All of these run inside a transaction. */
#ifndef PROFHUBD_STORE_ARRIVALS_H
#define PROFHUBD_STORE_ARRIVALS_H

#include "daemon/store/store.h"
#include "proto/envelope.h"

void arrivals_note(database *db, const char *profile, const ph_envelope *delta, int64_t time);

/* Its texts last only for the call. */
typedef struct {
    const char *profile;
    const char *host;
    ph_delta_id first;
    uint64_t count;
    int64_t found; /* Unix seconds */
} arrival_gap;

typedef void (*gap_visitor)(void *closure, const arrival_gap *gap);

/* Those found at that time or later. A NULL profile stands for all. */
void arrivals_visit_gaps(database *db, const char *profile, int64_t since, gap_visitor visit,
                         void *closure);

#endif
