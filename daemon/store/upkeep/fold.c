#include "daemon/store/upkeep/fold.h"

#include "daemon/store/disk_space.h"
#include "daemon/store/load.h"
#include "daemon/store/records.h"
#include "daemon/store/sql.h"

#include <stdlib.h>

/* Pushes wait while a step runs; but every step rewrites the rows that its deltas touch. */
enum { STEP_BYTES = 16 * 1024 * 1024 };

static void fold_fullest_window(store *self)
{
    database *db = &self->db;
    SCOPED db_rows *row =
        db_query(db, "SELECT w.id, s.build, w.folded_seq"
                     " FROM windows w JOIN series s ON s.id = w.series"
                     " WHERE w.unfolded_bytes > 0 ORDER BY w.unfolded_bytes DESC");
    uint64_t bytes = 0;
    if (db_next(row)) {
        int64_t window = column_integer(row, 0);
        int64_t build = column_integer(row, 1);
        uint64_t seq = column_count(row, 2);
        db_rewind(row);

        dictionary *ids = dictionary_of(&self->dictionaries, db, build);
        bytes = load_deltas(db, window, &seq, STEP_BYTES, ids->profile, &ids->stored);
        store_add_records(db, window, ids);
        db_run(db,
               "UPDATE windows SET folded_seq = ?, unfolded_bytes = unfolded_bytes - ?"
               " WHERE id = ?",
               seq, bytes, window);
    }
    if (bytes == 0 || bytes > self->state.unfolded_bytes)
        db_check_decoded(db, PH_EFORMAT, "the journal that waits to be folded");
    self->state.unfolded_bytes -= bytes;
}

typedef struct {
    uint64_t seq;
    int64_t window;
} spent_delta;

static void trim_journal(store *self, uint64_t keep_bytes)
{
    database *db = &self->db;
    store_state *state = &self->state;
    PH_ARRAY(spent_delta) spent = {0};
    SCOPED db_rows *row = db_query(db, "SELECT j.seq, j.window, length(j.ids) + length(j.samples)"
                                       " FROM journal j CROSS JOIN windows w ON w.id = j.window"
                                       " WHERE j.seq <= w.folded_seq ORDER BY j.seq");
    while (state->journal_bytes - state->unfolded_bytes > keep_bytes && db_next(row)) {
        must(PH_PUSH(&spent, (spent_delta){column_count(row, 0), column_integer(row, 1)}));
        state->journal_bytes -= column_count(row, 2);
    }
    db_rewind(row);
    for (size_t i = 0; i < spent.count; i++) {
        const spent_delta *delta = &spent.items[i];
        db_run(db, "DELETE FROM journal WHERE seq = ?", delta->seq);
        db_run(db, "UPDATE windows SET trimmed_seq = ? WHERE id = ?", delta->seq, delta->window);
    }
    free(spent.items);
}

bool store_fold_step(store *self, uint64_t keep_bytes, failure *why)
{
    store_begin(self);
    if (db_ok(&self->db))
        store_reserve_space(
            self, self->state.unfolded_bytes < STEP_BYTES ? self->state.unfolded_bytes : STEP_BYTES,
            &self->db.why);
    fold_fullest_window(self);
    trim_journal(self, keep_bytes);
    return store_commit(self, why);
}
