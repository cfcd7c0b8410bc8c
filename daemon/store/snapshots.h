/* snapshots.h: exports that are kept for good, under their SHA-256. All run inside a transaction.
 */
#ifndef PROFHUBD_STORE_SNAPSHOTS_H
#define PROFHUBD_STORE_SNAPSHOTS_H

#include "common/sha256.h"
#include "daemon/store/db.h"

/* `description` is JSON. Leaves a snapshot that exists as it is, and returns whether it was new. */
bool snapshot_store(database *db, const char *profile, const char *id, const char *description,
                    const ph_buffer *content);

/* Rows of one column: descriptions, oldest first. `profile` may be NULL, for all. */
sqlite3_stmt *snapshot_descriptions(database *db, const char *profile);

/* Finds the one whose id starts so, or fails. Returns its description, to json_object_put(). */
json_object *snapshot_find(database *db, const char *profile, const char *prefix,
                           ph_sha256_text *id, failure *why);

/* Appends the content, having checked it against its id. */
void snapshot_load(database *db, const char *profile, const char *id, ph_buffer *out);

void snapshot_delete(database *db, const char *profile, const char *id);

#endif
