#include "daemon/store/receipts.h"

#include "daemon/store/sql.h"

#include "proto/file_key.h"

#include <stdlib.h>

#define SERIES                                                                                     \
    "(SELECT s.id FROM builds b JOIN series s ON s.build = b.id WHERE b.profile = ?1"              \
    " AND b.name = ?5 AND s.workload = ?6)"

/* A file also counts as pushed if it came with --again, under a key made from its path, or alone
 * with the same --id. Each such receipt stands for one of the identical files of a command. */
static char *find_under_other_key(database *db, const receipt *wanted)
{
    ph_file_key parts;
    if (!ph_file_key_parse(wanted->key, &parts))
        return NULL;
    const ph_destination *to = wanted->to;
    char *id = must_have(strndup(wanted->key, parts.id_length));
    char *stem = must_have(strndup(wanted->key, parts.stem_length));
    SCOPED db_rows *row = db_query(
        db,
        "SELECT reply FROM receipts WHERE profile = ?1"
        " AND key > ?3 || '" PH_KEY_AGAIN "' AND key < ?3 || '" PH_KEY_AGAIN "~'"
        " UNION ALL SELECT reply FROM receipts INDEXED BY receipts_keyed_by_path"
        " WHERE " RECEIPT_IS_KEYED_BY_PATH " AND digest = ?2 AND hour = ifnull(?4, hour)"
        " AND series IN " SERIES
        " AND ?7 = iif(substr(key, -33, 1) = ':', substr(key, 1, length(key) - 32), '')"
        " UNION ALL SELECT reply FROM receipts WHERE profile = ?1"
        " AND key = substr(?7, 1, length(?7) - 1) AND digest = ?2 AND hour = ifnull(?4, hour)"
        " AND series IN " SERIES " LIMIT 1 OFFSET ?8",
        to->profile, wanted->digest, stem,
        db_integer_or_null(wanted->has_fixed_time ? to->window_start : (int64_t)-1), to->build,
        to->workload, id, parts.copy);
    char *reply = db_next(row) ? must_have(strdup(column_text(row, 0))) : NULL;
    free(stem);
    free(id);
    return reply;
}

char *receipt_find(database *db, const receipt *wanted, bool *same_body)
{
    const char *profile = wanted->to->profile;
    SCOPED db_rows *row =
        db_query(db, "SELECT reply, digest = ?, time FROM receipts WHERE profile = ? AND key = ?",
                 wanted->digest, profile, wanted->key);
    *same_body = true;
    if (!db_next(row))
        return find_under_other_key(db, wanted);
    /* A file's key stands for its content, however that is compressed. */
    *same_body = column_integer(row, 1) || ph_file_key_parse(wanted->key, &(ph_file_key){0});
    char *reply = must_have(strdup(column_text(row, 0)));
    /* Under history.keys, a job that pushes one folder again and again must not outlast its keys.
     */
    if (*same_body && column_integer(row, 2) < wanted->time)
        db_run(db, "UPDATE receipts SET time = ? WHERE profile = ? AND key = ?", wanted->time,
               profile, wanted->key);
    return reply;
}

void receipt_add(database *db, const receipt *given, int64_t series, const char *reply)
{
    db_run(db, "INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?, ?)", given->to->profile, given->key,
           given->digest, given->time, reply, series, given->to->window_start);
}

void receipts_forget(database *db, int64_t series, int64_t since, int64_t until)
{
    db_run(db,
           "DELETE FROM receipts WHERE series = ? AND hour >= ? AND hour < ?"
           " AND " RECEIPT_HAS_NO_WINDOW,
           series, since, until);
}

bool receipts_forget_unused(database *db, int64_t before)
{
    db_run(db,
           "DELETE FROM receipts WHERE (profile, key) IN"
           " (SELECT profile, key FROM receipts WHERE time < ? LIMIT 8192)",
           before);
    return db_changes(db);
}
