#include "daemon/store/snapshots.h"

#include "daemon/store/sql.h"

#include <stdio.h>
#include <stdlib.h>

bool snapshot_store(database *db, const char *profile, const char *id, const char *description,
                    ph_cursor content)
{
    db_run(
        db,
        "INSERT OR IGNORE INTO snapshots (profile, id, description, content) VALUES (?, ?, ?, ?)",
        profile, id, description, content);
    return db_changes(db);
}

void snapshots_visit(database *db, const char *profile,
                     void (*visit)(void *closure, const char *description), void *closure)
{
    SCOPED db_rows *row = db_query(
        db, "SELECT description FROM snapshots WHERE ?1 IS NULL OR profile = ?1 ORDER BY rowid",
        profile);
    while (db_next(row))
        visit(closure, column_text(row, 0));
}

char *snapshot_find(database *db, const char *profile, const char *prefix, ph_sha256_text *id,
                    failure *why)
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
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT id, description, sound FROM checked_snapshots"
                 " WHERE profile = ?1 AND id >= lower(?2) AND id < lower(?2) || 'g'",
                 profile, prefix);
    if (!db_next(row)) {
        fail(why, FAIL_UNKNOWN_SNAPSHOT, "profile '%s' has no snapshot %s", PH_SHOW(profile),
             prefix);
        return NULL;
    }
    db_check_sound(db, column_integer(row, 2), "a snapshot");
    snprintf(id->text, sizeof id->text, "%s", column_text(row, 0));
    char *description = must_have(strdup(column_text(row, 1)));
    if (!db_next(row))
        return description;
    fail(why, FAIL_BAD_PARAMETER, "several snapshots start with %s: give more digits", prefix);
    free(description);
    return NULL;
}

void snapshot_load(database *db, const char *profile, const char *id, ph_buffer *out)
{
    SCOPED db_rows *row =
        db_query(db, "SELECT content FROM snapshots WHERE profile = ? AND id = ?", profile, id);
    ph_cursor content = db_next(row) ? column_bytes(row, 0) : ph_cursor_over(NULL, 0);
    ph_put_bytes(out, content.at, ph_cursor_left(&content));
    db_check_decoded(db,
                     out->failed                                                ? PH_ENOMEM
                     : strcmp(ph_sha256_of(out->data, out->size).text, id) != 0 ? PH_EFORMAT
                                                                                : PH_OK,
                     "a snapshot");
}

void snapshot_delete(database *db, const char *profile, const char *id)
{
    db_run(db, "DELETE FROM snapshots WHERE profile = ? AND id = ?", profile, id);
}
