#include "daemon/store/upkeep/sweep.h"

#include "daemon/store/disk_space.h"
#include "daemon/store/sql.h"
#include "daemon/store/usage.h"

#include <stdlib.h>

enum { STEP_BYTES = 8 << 20, STEP_ROWS = 8192 };

#define WINDOWS_OF_DICTIONARY                                                                      \
    " FROM builds b CROSS JOIN series s ON s.build = b.id CROSS JOIN checked_windows w ON "        \
    "w.series = s.id WHERE b.dictionary = "

/* What a window that is set aside uses cannot be told, so its dictionary waits. */
static bool start(sweep *self, database *db)
{
    SCOPED db_rows *row =
        db_query(db, "SELECT id, unswept_seq, names, contexts FROM checked_dictionaries d"
                     " WHERE unswept_seq AND sound"
                     " AND NOT EXISTS (SELECT 1 FROM unindexed WHERE dictionary = d.id)"
                     " AND NOT EXISTS (SELECT 1" WINDOWS_OF_DICTIONARY
                     "d.id AND (w.damage NOT NULL OR NOT w.sound))");
    if (!db_next(row))
        return false;
    *self = (sweep){column_integer(row, 0), column_count(row, 1),
                    .names = id_marks_for(column_count(row, 2)),
                    .contexts = id_marks_for(column_count(row, 3))};
    return true;
}

static void mark_some_windows(sweep *self, database *db)
{
    uint64_t budget = STEP_BYTES;
    while (!self->has_read_windows &&
           (!self->at.window ||
            usage_mark_window(db, &self->at, &self->names, &self->contexts, &budget))) {
        int64_t next =
            (int64_t)db_number(db, "SELECT min(w.id)" WINDOWS_OF_DICTIONARY "? AND w.id > ?",
                               self->dictionary, self->at.window);
        self->at = (usage_cursor){.window = next};
        self->has_read_windows = !next;
    }
}

static size_t delete_some_contexts(sweep *self, database *db)
{
    ph_id_list unused = {0};
    usage_follow_contexts(db, self->dictionary, &self->names, &self->contexts,
                          store_step_within_space(db, STEP_ROWS), &unused);
    for (size_t i = 0; i < unused.count; i++)
        db_run(db, "DELETE FROM contexts WHERE dictionary = ? AND id = ?", self->dictionary,
               unused.items[i]);
    free(unused.items);
    return unused.count;
}

static size_t delete_some_names(sweep *self, database *db)
{
    size_t deleted = 0;
    size_t rows = store_step_within_space(db, STEP_ROWS);
    for (size_t tried = 0; self->names.undecided && tried < rows;) {
        if (self->names.used[--self->names.undecided])
            continue;
        db_run(db, "DELETE FROM names WHERE dictionary = ? AND id = ?", self->dictionary,
               self->names.undecided);
        deleted += db_changes(db);
        tried++;
    }
    return deleted;
}

bool store_sweep_step(store *target)
{
    sweep *self = &target->sweep;
    database *db = &target->db;
    if (!self->dictionary)
        return start(self, db);
    if (!self->has_read_windows) {
        mark_some_windows(self, db);
    } else if (self->contexts.undecided || self->names.undecided) {
        if (self->contexts.undecided ? delete_some_contexts(self, db) : delete_some_names(self, db))
            dictionary_forget(&target->dictionaries, self->dictionary);
    } else {
        db_run(db, "UPDATE dictionaries SET unswept_seq = 0 WHERE id = ? AND unswept_seq = ?",
               self->dictionary, self->unswept_seq);
        sweep_clear(self);
    }
    return true;
}
