#include "daemon/store/snapshots.h"

#include <stdio.h>

bool snapshot_store(database *db, const char *profile, const char *id, const char *description,
                    const ph_buffer *content)
{
    db_run(db, "INSERT OR IGNORE INTO snapshots VALUES (?, ?, ?, ?)", "tttb", profile, id,
           description, content);
    return db_changes(db);
}

sqlite3_stmt *snapshot_descriptions(database *db, const char *profile)
{
    return db_query(
        db, "SELECT description FROM snapshots WHERE ?1 IS NULL OR profile = ?1 ORDER BY rowid",
        "t", profile);
}

json_object *snapshot_find(database *db, const char *profile, const char *prefix,
                           ph_sha256_text *id, failure *why)
{
    enum { SHORTEST = 8 };
    size_t length = strlen(prefix);
    if (length < SHORTEST || length >= sizeof id->text ||
        prefix[strspn(prefix, "0123456789abcdefABCDEF")]) {
        fail(why, FAIL_BAD_PARAMETER,
             "a snapshot goes by its SHA-256, or the first %d digits or more, not '%s'", SHORTEST,
             PH_SHOW(prefix));
        return NULL;
    }
    sqlite3_stmt *row =
        db_query(db,
                 "SELECT id, description FROM snapshots"
                 " WHERE profile = ?1 AND id >= lower(?2) AND id < lower(?2) || 'g'",
                 "tt", profile, prefix);
    if (!db_row(db, row)) {
        fail(why, FAIL_UNKNOWN_SNAPSHOT, "profile '%s' has no snapshot %s", PH_SHOW(profile),
             prefix);
        return NULL;
    }
    snprintf(id->text, sizeof id->text, "%s", column_text(row, 0));
    json_object *description = json_tokener_parse(column_text(row, 1));
    bool readable = json_object_is_type(description, json_type_object);
    db_check_decoded(db, readable ? PH_OK : PH_EFORMAT, "a snapshot's description");
    if (readable && !db_row(db, row))
        return description;
    fail(why, FAIL_BAD_PARAMETER, "several snapshots start with %s: give more digits", prefix);
    json_object_put(description);
    return NULL;
}

void snapshot_load(database *db, const char *profile, const char *id, ph_buffer *out)
{
    sqlite3_stmt *row = db_query(db, "SELECT content FROM snapshots WHERE profile = ? AND id = ?",
                                 "tt", profile, id);
    ph_cursor content = db_row(db, row) ? column_bytes(row, 0) : ph_cursor_over(NULL, 0);
    ph_put_bytes(out, content.at, ph_cursor_left(&content));
    db_check_decoded(db,
                     out->failed                                                ? PH_ENOMEM
                     : strcmp(ph_sha256_of(out->data, out->size).text, id) != 0 ? PH_EFORMAT
                                                                                : PH_OK,
                     "a snapshot");
}

void snapshot_delete(database *db, const char *profile, const char *id)
{
    db_run(db, "DELETE FROM snapshots WHERE profile = ? AND id = ?", "tt", profile, id);
}
