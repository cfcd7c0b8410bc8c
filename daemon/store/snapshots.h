/* snapshots.h: exports that are kept for good, under their SHA-256. All run inside a transaction.
 */
#ifndef PROFHUBD_STORE_SNAPSHOTS_H
#define PROFHUBD_STORE_SNAPSHOTS_H

#include "common/sha256.h"
#include "daemon/store/db.h"

/* Leaves a snapshot that exists as it is, and returns whether it was new. The store keeps the
 * description without reading it. */
bool snapshot_store(database *db, const char *profile, const char *id, const char *description,
                    ph_cursor content);

/* Oldest first. `profile` may be NULL, for all. */
void snapshots_visit(database *db, const char *profile,
                     void (*visit)(void *closure, const char *description), void *closure);

/* Finds the snapshot whose id starts with `prefix`, and returns its description to free(); or fails
 * and returns NULL. */
char *snapshot_find(database *db, const char *profile, const char *prefix, ph_sha256_text *id,
                    failure *why);

/* Appends the content, having checked it against its id. */
void snapshot_load(database *db, const char *profile, const char *id, ph_buffer *out);

void snapshot_delete(database *db, const char *profile, const char *id);

#endif
