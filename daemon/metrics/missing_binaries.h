/* missing_binaries.h: the binaries that samples wait for, as the loop thread may read them. */
#ifndef PROFHUBD_METRICS_MISSING_BINARIES_H
#define PROFHUBD_METRICS_MISSING_BINARIES_H

#include "base/arena.h"
#include "daemon/store/addresses.h"

#include <uv.h>

enum { MOST_LISTED_MISSING = 100 };

typedef struct {
    uint64_t binaries;
    uint64_t samples; /* an estimate */
} missing_totals;

typedef struct {
    missing_totals totals;
    PH_ARRAY(waiting_addresses) rows; /* those with the most samples, largest first */
    ph_arena strings;
} missing_list;

typedef struct {
    uv_mutex_t lock;
    missing_list list;
} missing_binaries;

void missing_binaries_init(missing_binaries *self);
void missing_binaries_destroy(missing_binaries *self);

/* Reads the list anew, in a transaction of its own. After a failure it stays as it was. */
void missing_binaries_follow_store(missing_binaries *self, database *db);

/* Calls `visit`, unless it is NULL, under the lock. */
missing_totals missing_binaries_visit(missing_binaries *self, waiting_visitor visit, void *closure);

#endif
