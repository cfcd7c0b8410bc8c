#include "daemon/store/upkeep/pending_deletes.h"

#include "daemon/store/binary_uses.h"
#include "daemon/store/chunks.h"
#include "daemon/store/deltas.h"
#include "daemon/store/disk_space.h"
#include "daemon/store/record_index.h"
#include "daemon/store/sql.h"

#include <stdlib.h>

enum { STEP_ROWS = 4096, STEP_BYTES = 16 << 20, STEP_ITEMS = 8 };

/* These return whether any rows may be left. */

static bool clear_build(database *db, int64_t build, int64_t dictionary)
{
    const struct {
        const char *sql;
        int64_t owner;
    } deletions[] = {
        {"DELETE FROM graphs WHERE rowid IN (SELECT rowid FROM graphs WHERE build = ?1 LIMIT ?2)",
         build},
        {"DELETE FROM symbol_lists WHERE id IN (SELECT id FROM symbol_lists WHERE build = ?1 LIMIT "
         "?2)",
         build},
        {"DELETE FROM contexts WHERE dictionary = ?1 AND id IN (SELECT id FROM contexts WHERE "
         "dictionary = ?1 ORDER BY id LIMIT ?2)",
         dictionary},
        {"DELETE FROM names WHERE dictionary = ?1 AND id IN (SELECT id FROM names WHERE dictionary "
         "= ?1 ORDER BY id LIMIT ?2)",
         dictionary}};
    size_t rows = store_step_within_space(db, STEP_ROWS);
    for (size_t i = 0; i < PH_LENGTH(deletions); i++) {
        db_run(db, deletions[i].sql, deletions[i].owner, rows);
        if (db_changes(db) == rows)
            return true;
    }
    return index_delete_some(db, build, dictionary);
}

static bool clear_deltas(store *self, int64_t item, int64_t window, uint64_t after, bool keeps_list)
{
    database *db = &self->db;
    SCOPED db_rows *row =
        db_query(db, "SELECT seq, bytes FROM fragments WHERE window = ? AND seq > ? ORDER BY seq",
                 window, after);
    uint64_t first_after = after;
    uint64_t bytes = 0;
    size_t count = 0;
    for (; count < STEP_ROWS && bytes < STEP_BYTES && db_next(row); count++) {
        after = column_count(row, 0);
        bytes += column_count(row, 1);
        self->state.journal_bytes =
            ph_count_less(self->state.journal_bytes, delta_delete(db, after));
    }
    db_rewind(row);
    binary_uses_remove_fragments(db, window, first_after, after);
    if (keeps_list)
        db_run(db, "UPDATE pending_deletes SET after_seq = ? WHERE id = ?", after, item);
    else
        db_run(db, "DELETE FROM fragments WHERE window = ? AND seq <= ?", window, after);
    return count == STEP_ROWS || bytes >= STEP_BYTES;
}

/* A damaged row could name something that is in use, so it is left alone. */
bool store_run_pending_deletes(store *self)
{
    database *db = &self->db;
    for (size_t cleared = 0; cleared < STEP_ITEMS; cleared++) {
        SCOPED db_rows *row = db_query(db, "SELECT id, build, dictionary, window, only_deltas, "
                                           "after_seq FROM checked_pending_deletes WHERE sound");
        if (!db_next(row))
            return cleared > 0;
        int64_t item = column_integer(row, 0);
        int64_t build = column_integer(row, 1);
        int64_t dictionary = column_integer(row, 2);
        int64_t window = column_integer(row, 3);
        bool only_deltas = column_integer(row, 4);
        uint64_t after = column_count(row, 5);
        db_rewind(row);
        if (build ? clear_build(db, build, dictionary)
                  : clear_deltas(self, item, window, after, only_deltas) ||
                        (!only_deltas && chunks_delete_some(db, window)))
            break;
        db_run(db, "DELETE FROM pending_deletes WHERE id = ?", item);
    }
    return true;
}
