/* receipts.h: the idempotency keys of the fragments in the store, with their first replies.
 *
 * A receipt lasts as long as its samples. All run in the writer's transaction. */
#ifndef PROFHUBD_STORE_RECEIPTS_H
#define PROFHUBD_STORE_RECEIPTS_H

#include "daemon/store/db.h"
#include "proto/whole_delta.h"

/* Conditions on a row of `receipts`. */
#define RECEIPT_HAS_NO_WINDOW                                                                      \
    "NOT EXISTS (SELECT 1 FROM windows w WHERE w.series = receipts.series"                         \
    " AND w.start > hour - 86400 AND w.start <= hour AND w.start + w.span > hour)"
/* The keys of store format 1 were MTIME-HASH or ID:HASH, where the hash covered the file's path. */
#define RECEIPT_IS_KEYED_BY_PATH                                                                   \
    "(length(key) = 51 AND substr(key, 19, 1) = '-' OR substr(key, -33, 1) = ':')"

typedef struct {
    const ph_destination *to;
    bool has_fixed_time; /* as opposed to an age or none, which may be another hour on a retry */
    const char *key;
    const ph_buffer *digest;
    int64_t time;
} receipt;

/* The first reply to the same push, as a string to free(), or NULL. A repeat renews the key. */
char *receipt_find(database *db, const receipt *wanted, bool *same_body);

void receipt_add(database *db, const receipt *given, int64_t series, const char *reply);

/* Of a series' fragments that were collected in [since, until), unless a window may hold them. */
void receipts_forget(database *db, int64_t series, int64_t since, int64_t until);

/* Deletes some that were last used before that time. False if there are none. */
bool receipts_forget_unused(database *db, int64_t before);

#endif
