/* retention.h: removing windows that have grown old, and telling that from an accident.
 *
 * Windows expire one by one, and each goes within minutes. If many are long overdue at once, the
 * clock or the setting has jumped, and only the operator knows whether that was meant. */
#ifndef PROFHUBD_STORE_UPKEEP_RETENTION_H
#define PROFHUBD_STORE_UPKEEP_RETENTION_H

#include "daemon/store/upkeep/remove.h"

/* The windows that have ended by some time. */
typedef struct {
    uint64_t windows;
    uint64_t fragments;
    int64_t since;
    int64_t until;
} expiry;

/* Inside a transaction. Covers one profile, or all with NULL. */
expiry retention_measure(database *db, const char *profile, int64_t ended_by);

/* Inside a transaction. Whether some profile has a window that ended by `overdue_by`, and would
 * lose over a quarter of its days with those that ended by `ended_by`. */
bool retention_is_mass_removal(database *db, int64_t ended_by, int64_t overdue_by);

/* In the writer's transaction: removes some of those windows. False if there are none. */
bool retention_remove_some(store *self, int64_t ended_by, removal_cause cause);

#endif
