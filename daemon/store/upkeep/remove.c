#include "daemon/store/upkeep/remove.h"

#include "daemon/store/sql.h"

#include "daemon/store/catalog.h"
#include "daemon/store/receipts.h"
#include "daemon/store/schema.h"

#include <stdlib.h>
#include <sys/param.h>

void store_retire_window(store *self, int64_t window)
{
    database *db = &self->db;
    self->state.seq++;
    self->state.journal_bytes -= db_number(
        db, "SELECT sum(length(ids) + length(samples)) FROM journal WHERE window = ?", window);
    self->state.unfolded_bytes -=
        db_number(db, "SELECT unfolded_bytes FROM windows WHERE id = ?", window);
    db_run(db, "DELETE FROM journal WHERE window = ?", window);
    db_run(db, "DELETE FROM windows WHERE id = ?", window);
    db_run(db, "INSERT INTO pending_deletes (window) VALUES (?)", window);
}

static void note_removal(store *self, uint64_t build, const extent *window, const char *cause)
{
    removal *entry = self->removals.items;
    const removal *end = entry + self->removals.count;
    while (entry < end && (entry->build != build || entry->cause != cause))
        entry++;
    if (entry == end) {
        SCOPED db_rows *row = db_query(
            &self->db, "SELECT printf('%s, build %s', profile, name) FROM builds WHERE id = ?",
            build);
        char *name = must_have(strdup(db_next(row) ? column_text(row, 0) : ""));
        must(PH_PUSH(&self->removals, (removal){build, name, cause, .since = window->since}));
        entry = &self->removals.items[self->removals.count - 1];
    }
    entry->windows++;
    entry->fragments += window->fragments;
    entry->since = MIN(entry->since, window->since);
    entry->until = MAX(entry->until, window->until);
    self->state.removed_windows++;
    self->state.removed_fragments += window->fragments;
}

void store_remove_window(store *self, int64_t window, removal_cause cause)
{
    database *db = &self->db;
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT s.id, s.build, w.start, w.start + w.span, w.fragments"
                 " FROM windows w JOIN series s ON s.id = w.series WHERE w.id = ?",
                 window);
    if (!db_next(row)) {
        db_check_decoded(db, PH_EFORMAT, "a window's series");
        return;
    }
    int64_t series = column_integer(row, 0);
    uint64_t build = column_count(row, 1);
    const extent removed = {.since = column_integer(row, 2),
                            .until = column_integer(row, 3),
                            .fragments = column_count(row, 4)};
    db_rewind(row);
    static const char *const causes[] = {
        [BY_DROP] = "drop", [BY_RETENTION] = "retention", [BY_EXPIRE] = "expire"};
    note_removal(self, build, &removed, causes[cause]);
    store_retire_window(self, window);
    if (cause == BY_DROP || !self->forwards)
        receipts_forget(db, series, removed.since, removed.until);
    db_run(
        db,
        "DELETE FROM series WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM windows WHERE series = ?1)",
        series);
    if (db_number(db, "SELECT EXISTS (SELECT 1 FROM series WHERE build = ?)", build)) {
        db_run(db, "UPDATE builds SET unswept_seq = ? WHERE id = ?", self->state.seq, build);
    } else {
        db_run(db, "DELETE FROM builds WHERE id = ?", build);
        db_run(db, "INSERT INTO pending_deletes (build) VALUES (?)", build);
    }
}

enum { STEP_ROWS = 4096 };

/* Returns whether any rows were left to delete. */
static bool clear_build(database *db, int64_t build)
{
    static const char *const deletions[] = {
        "DELETE FROM graphs WHERE rowid IN (SELECT rowid FROM graphs WHERE build = ?1 LIMIT ?2)",
        "DELETE FROM symbols WHERE build = ?1"
        " AND name IN (SELECT name FROM symbols WHERE build = ?1 LIMIT ?2)",
        "DELETE FROM contexts WHERE build = ?1"
        " AND id IN (SELECT id FROM contexts WHERE build = ?1 LIMIT ?2)",
        "DELETE FROM names WHERE build = ?1 AND id IN (SELECT id FROM names WHERE build = ?1 LIMIT "
        "?2)"};
    for (size_t i = 0; i < PH_LENGTH(deletions); i++) {
        db_run(db, deletions[i], build, STEP_ROWS);
        if (db_changes(db) == STEP_ROWS)
            return true;
    }
    return false;
}

static bool clear_window(database *db, int64_t window)
{
    db_run(db,
           "DELETE FROM records WHERE window_and_context IN (SELECT window_and_context FROM records"
           " WHERE window_and_context BETWEEN ? AND ? LIMIT ?)",
           record_key(window, 0), record_key(window, UINT32_MAX), STEP_ROWS);
    return db_changes(db) == STEP_ROWS;
}

bool store_run_pending_deletes(store *self)
{
    enum { MOST_ITEMS = 32 };
    database *db = &self->db;
    for (size_t cleared = 0; cleared < MOST_ITEMS; cleared++) {
        SCOPED db_rows *row =
            db_query(db, "SELECT rowid, build, window FROM pending_deletes LIMIT 1");
        if (!db_next(row))
            return cleared > 0;
        int64_t item = column_integer(row, 0);
        int64_t build = column_integer(row, 1);
        int64_t window = column_integer(row, 2);
        db_rewind(row);
        if (build ? clear_build(db, build) : clear_window(db, window))
            break;
        db_run(db, "DELETE FROM pending_deletes WHERE rowid = ?", item);
    }
    return true;
}
