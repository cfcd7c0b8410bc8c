#include "daemon/store/remove.h"

#include "common/values.h"
#include "daemon/store/catalog.h"
#include "daemon/store/receipts.h"
#include "daemon/store/schema.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

void store_retire_window(store *self, int64_t window)
{
    database *db = &self->db;
    self->state.seq++;
    self->state.journal_bytes -= db_number(
        db, "SELECT sum(length(ids) + length(samples)) FROM journal WHERE window = ?", "i", window);
    self->state.unfolded_bytes -=
        db_number(db, "SELECT unfolded_bytes FROM windows WHERE id = ?", "i", window);
    db_run(db, "DELETE FROM journal WHERE window = ?", "i", window);
    db_run(db, "DELETE FROM windows WHERE id = ?", "i", window);
    db_run(db, "INSERT INTO litter (window) VALUES (?)", "i", window);
}

static void note_removal(store *self, uint64_t build, const extent *window, const char *cause)
{
    removal *entry = self->removals.items;
    const removal *end = entry + self->removals.count;
    while (entry < end && (entry->build != build || entry->cause != cause))
        entry++;
    if (entry == end) {
        sqlite3_stmt *row = db_query(
            &self->db, "SELECT printf('%s, build %s', profile, name) FROM builds WHERE id = ?", "i",
            build);
        char *name = must_have(strdup(db_row(&self->db, row) ? column_text(row, 0) : ""));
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

void store_end_removals(store *self, bool committed)
{
    for (size_t i = 0; i < self->removals.count; i++) {
        removal *entry = &self->removals.items[i];
        if (committed)
            log_at(LEVEL_INFO,
                   "%s removed %" PRIu64 " window%s with %" PRIu64
                   " fragment%s of %s, from %s to %s",
                   entry->cause, entry->windows, entry->windows == 1 ? "" : "s", entry->fragments,
                   entry->fragments == 1 ? "" : "s", entry->name, ph_format_time(entry->since).text,
                   ph_format_time(entry->until).text);
        free(entry->name);
    }
    self->removals.count = 0;
}

void store_remove_window(store *self, int64_t window, removal_cause cause)
{
    database *db = &self->db;
    sqlite3_stmt *row = db_query(db,
                                 "SELECT s.id, s.build, w.start, w.start + w.span, w.fragments"
                                 " FROM windows w JOIN series s ON s.id = w.series WHERE w.id = ?",
                                 "i", window);
    if (!db_row(db, row)) {
        db_check_decoded(db, PH_EFORMAT, "a window's series");
        return;
    }
    int64_t series = sqlite3_column_int64(row, 0);
    uint64_t build = column_count(row, 1);
    const extent removed = {.since = sqlite3_column_int64(row, 2),
                            .until = sqlite3_column_int64(row, 3),
                            .fragments = column_count(row, 4)};
    sqlite3_reset(row);
    static const char *const causes[] = {
        [BY_DROP] = "drop", [BY_RETENTION] = "retention", [BY_EXPIRE] = "expire"};
    note_removal(self, build, &removed, causes[cause]);
    store_retire_window(self, window);
    if (cause == BY_DROP || !self->forwards)
        receipts_forget(db, series, removed.since, removed.until);
    db_run(
        db,
        "DELETE FROM series WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM windows WHERE series = ?1)",
        "i", series);
    if (db_number(db, "SELECT EXISTS (SELECT 1 FROM series WHERE build = ?)", "i", build)) {
        db_run(db, "UPDATE builds SET unswept_seq = ? WHERE id = ?", "ii", self->state.seq, build);
    } else {
        db_run(db, "DELETE FROM builds WHERE id = ?", "i", build);
        db_run(db, "INSERT INTO litter (build) VALUES (?)", "i", build);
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
        db_run(db, deletions[i], "ii", build, (int64_t)STEP_ROWS);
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
           "iii", record_key(window, 0), record_key(window, UINT32_MAX), (int64_t)STEP_ROWS);
    return db_changes(db) == STEP_ROWS;
}

bool store_clear_litter(store *self)
{
    enum { MOST_ITEMS = 32 };
    database *db = &self->db;
    for (size_t cleared = 0; cleared < MOST_ITEMS; cleared++) {
        sqlite3_stmt *row = db_query(db, "SELECT rowid, build, window FROM litter LIMIT 1", "");
        if (!db_row(db, row))
            return cleared > 0;
        int64_t item = sqlite3_column_int64(row, 0);
        int64_t build = sqlite3_column_int64(row, 1);
        int64_t window = sqlite3_column_int64(row, 2);
        sqlite3_reset(row);
        if (build ? clear_build(db, build) : clear_window(db, window))
            break;
        db_run(db, "DELETE FROM litter WHERE rowid = ?", "i", item);
    }
    return true;
}
