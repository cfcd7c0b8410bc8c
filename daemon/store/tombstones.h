/* tombstones.h: what an aggregator remembers of retractions and drops, so that a fragment which
 * comes after the command that covers it is not counted. All run inside a transaction. */
#ifndef PROFHUBD_STORE_TOMBSTONES_H
#define PROFHUBD_STORE_TOMBSTONES_H

#include "daemon/store/db.h"
#include "proto/fleet_command.h"

enum { TOMBSTONE_DAYS = 30 };

/* Those that the store has already keep their time. */
void tombstones_add(database *db, const ph_fleet_command *command, int64_t time);

bool tombstones_cover(database *db, const ph_destination *to, const ph_fragment_origin *origin);

/* Deletes some that were added before that time. False once all are gone. */
bool tombstones_forget(database *db, int64_t before);

#endif
