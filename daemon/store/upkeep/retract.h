/* retract.h: taking back fragments by their ids, which are the same in every store of a fleet. */
#ifndef PROFHUBD_STORE_UPKEEP_RETRACT_H
#define PROFHUBD_STORE_UPKEEP_RETRACT_H

#include "daemon/store/store.h"
#include "selection/method.h"

typedef enum { FRAGMENT_ABSENT, FRAGMENT_SEALED, FRAGMENT_RETRACTABLE } fragment_state;

/* A fragment, and where it was pushed to. */
typedef struct {
    uint64_t id;
    const char *build;
    const char *workload;
    ph_method method;
    int64_t hour;         /* the start of the hour in which it was collected */
    fragment_state state; /* what the functions below have found */
} fragment_address;

/* Fragments of one profile, each at most once. The functions below reorder the items. */
typedef PH_ARRAY(fragment_address) fragment_addresses;

/* Inside any transaction: sets each state, and returns how many fragments are retractable. */
size_t fragments_locate(database *db, const char *profile, fragment_addresses *list);

/* The same inside the writer's transaction, which then retracts the retractable ones, however old
 * they are. A pin ends with the last fragment of its build, or of its profile. */
size_t store_retract_fragments(store *self, const char *profile, fragment_addresses *list);

#endif
