/* receipts.h: the idempotency keys of the fragments in the store, with what became of each.
 *
 * A receipt lasts as long as its samples. All run in the writer's transaction. */
#ifndef PROFHUBD_STORE_RECEIPTS_H
#define PROFHUBD_STORE_RECEIPTS_H

#include "daemon/store/catalog.h"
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

/* What became of a push, from which its reply is made. */
typedef struct {
    uint64_t seq;
    uint64_t fragment; /* its id; 0 for a push in store format 1 */
    const char *build;
    const char *workload;
    int64_t window_start;
    ph_method method;
    unsigned kind; /* if it has records */
    uint64_t records;
    uint64_t samples;
    ph_amount amount;
    const char *warnings; /* each ends with a newline */
} push_summary;

/* Finds what became of the same push before. Its strings are kept in `strings`. A repeat renews the
 * key. */
bool receipt_find(database *db, const receipt *wanted, push_summary *out, catalog *strings,
                  bool *same_body);

void receipt_add(database *db, const receipt *given, int64_t series, const push_summary *summary);

/* Deletes the receipt of one fragment, if it has one. */
void receipt_forget(database *db, int64_t series, int64_t collected_ms, uint64_t seq);

/* Of a series' fragments that were collected in [since, until), unless a window may hold them. */
void receipts_forget(database *db, int64_t series, int64_t since, int64_t until);

/* Deletes some that were last used before that time. False if there are none. */
bool receipts_forget_unused(database *db, int64_t before);

#endif
