#include "daemon/store/remove.h"

#include "daemon/store/schema.h"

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

void store_remove_window(store *self, int64_t window)
{
    database *db = &self->db;
    uint64_t series = db_number(db, "SELECT series FROM windows WHERE id = ?", "i", window);
    uint64_t build = db_number(db, "SELECT build FROM series WHERE id = ?", "i", series);
    store_retire_window(self, window);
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

void store_forget_keys(store *self, const char *profile, int64_t series, int64_t since,
                       int64_t until)
{
    db_run(&self->db,
           "DELETE FROM receipts WHERE profile = ? AND series = ?2 AND hour >= ? AND hour < ?"
           " AND NOT EXISTS (SELECT 1 FROM windows WHERE series = ?2 AND start > hour - 86400 AND "
           "start <= hour"
           " AND start + span > hour)",
           "tiii", profile, series, since, until);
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
