#include "daemon/store/receipts.h"

#include "common/values.h"
#include "daemon/store/sql.h"
#include "proto/file_key.h"

#include <stdio.h>
#include <stdlib.h>

/* A join, as "series IN (...)" would make a temporary table for each fragment. */
#define RECEIPTS_OF_SERIES                                                                         \
    " FROM builds b CROSS JOIN series s ON s.build = b.id AND b.profile = ?1 AND b.name = ?5"      \
    " AND s.workload = ?6 CROSS JOIN receipts r"
#define SAME_FILE " WHERE r.series = s.id AND digest = ?2 AND hour = ifnull(?4, hour)"

/* A file also counts as pushed if it came with --again, under a key made from its path, or alone
 * with the same --id. Each such receipt stands for one of the identical files of a command.
 * Returns that other key, to free(); or NULL. */
static char *find_under_other_key(database *db, const receipt *wanted)
{
    ph_file_key parts;
    if (!ph_file_key_parse(wanted->key, &parts))
        return NULL;
    const ph_destination *to = wanted->to;
    char *id = must_have(strndup(wanted->key, parts.id_length));
    char *stem = must_have(strndup(wanted->key, parts.stem_length));
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT key FROM receipts WHERE profile = ?1"
                 " AND key > ?3 || '" PH_KEY_AGAIN "' AND key < ?3 || '" PH_KEY_AGAIN "~'"
                 " UNION ALL SELECT key" RECEIPTS_OF_SERIES
                 " INDEXED BY receipts_keyed_by_path" SAME_FILE " AND " RECEIPT_IS_KEYED_BY_PATH
                 " AND ?7 = iif(substr(key, -33, 1) = ':', substr(key, 1, length(key) - 32), '')"
                 " UNION ALL SELECT key" RECEIPTS_OF_SERIES SAME_FILE
                 " AND ?7 != '' AND r.profile = ?1 AND key = substr(?7, 1, length(?7) - 1)"
                 " LIMIT 1 OFFSET ?8",
                 to->profile, wanted->digest, stem,
                 db_integer_or_null(wanted->has_fixed_time ? to->window_start : (int64_t)-1),
                 to->build, to->workload, id, parts.copy);
    char *key = db_next(row) ? must_have(strdup(column_text(row, 0))) : NULL;
    free(stem);
    free(id);
    return key;
}

static bool read_receipt(database *db, const receipt *wanted, const char *key, push_summary *out,
                         catalog *strings, bool *same_body)
{
    SCOPED db_rows *row = db_query(
        db,
        "SELECT seq, fragment, build, workload, hour, method, kind, records, samples, observations,"
        " estimated, warnings, digest = ?, sound FROM checked_receipts WHERE profile = ? AND key = "
        "?",
        wanted->digest, wanted->to->profile, key);
    if (!db_next(row) ||
        !db_check_sound(db, column_integer(row, 13), "the receipt of this fragment's key"))
        return false;
    *out = (push_summary){column_count(row, 0),
                          column_count(row, 1),
                          catalog_format(strings, "%s", column_text(row, 2)),
                          catalog_format(strings, "%s", column_text(row, 3)),
                          column_integer(row, 4),
                          (ph_method)column_count(row, 5),
                          (unsigned)column_count(row, 6),
                          column_count(row, 7),
                          column_count(row, 8),
                          {column_count(row, 9), column_count(row, 10)},
                          catalog_format(strings, "%s", column_text(row, 11))};
    *same_body = column_integer(row, 12);
    return true;
}

/* Most files are new, which one search can tell: their other keys have the same stem, unless they
 * have an id or were made from a path. A copy of a file needs a second search, to pass over the
 * keys of the other copies. */
static bool is_surely_new(database *db, const receipt *wanted)
{
    ph_file_key parts;
    if (!ph_file_key_parse(wanted->key, &parts) || parts.id_length)
        return false;
    char first[PH_KEY_STEM_BYTES + sizeof PH_KEY_AGAIN];
    char last[PH_KEY_STEM_BYTES + sizeof "~"];
    snprintf(first, sizeof first, "%.*s%s", PH_KEY_STEM_BYTES, wanted->key,
             parts.copy ? PH_KEY_AGAIN : "");
    snprintf(last, sizeof last, "%.*s~", PH_KEY_STEM_BYTES, wanted->key);
    return !db_number(db,
                      "SELECT 1 FROM receipts WHERE profile = ?1 AND key > ?2 AND key < ?3"
                      " UNION ALL SELECT 1 FROM receipts WHERE ?4 AND profile = ?1 AND key = ?5"
                      " UNION ALL SELECT 1 FROM receipts INDEXED BY receipts_keyed_by_path"
                      " WHERE " RECEIPT_IS_KEYED_BY_PATH,
                      wanted->to->profile, first, last, parts.copy, wanted->key);
}

bool receipt_find(database *db, const receipt *wanted, push_summary *out, catalog *strings,
                  bool *same_body)
{
    if (is_surely_new(db, wanted))
        return false;
    if (!read_receipt(db, wanted, wanted->key, out, strings, same_body)) {
        char *other = find_under_other_key(db, wanted);
        bool found = other && read_receipt(db, wanted, other, out, strings, same_body);
        free(other);
        *same_body = true;
        return found;
    }
    /* A file's key stands for its content, however that is compressed. */
    *same_body |= ph_file_key_parse(wanted->key, &(ph_file_key){0});
    /* Under history.keys, a job that pushes one folder again and again must not outlast its keys.
     */
    if (*same_body)
        db_run(db, "UPDATE receipts SET time = ?1 WHERE profile = ?2 AND key = ?3 AND time < ?1",
               wanted->time, wanted->to->profile, wanted->key);
    return true;
}

#define VALUES "?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17"

void receipt_add(database *db, const receipt *given, int64_t series, const push_summary *summary)
{
    db_run(db, "INSERT INTO receipts VALUES (" VALUES ", checksum_of(" VALUES "))",
           given->to->profile, given->key, given->digest, given->time, series,
           summary->window_start, summary->seq, summary->fragment, summary->build,
           summary->workload, summary->method, summary->kind, summary->records, summary->samples,
           summary->amount.observations, summary->amount.estimated_fragments, summary->warnings);
}

void receipt_forget(database *db, int64_t series, int64_t collected_ms, uint64_t seq)
{
    db_run(db, "DELETE FROM receipts WHERE series = ? AND hour = ? AND seq = ?", series,
           collected_ms / 1000 / PH_HOUR * PH_HOUR, seq);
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
