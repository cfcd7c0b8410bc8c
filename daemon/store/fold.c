/* fold.c: moving the journal into one row for each (window, context). */
#include "daemon/store/checksum.h"
#include "daemon/store/load.h"
#include "daemon/store/room.h"
#include "daemon/store/schema.h"
#include "daemon/store/store.h"
#include "formats/delta/delta.h"

#include <stdlib.h>

/* Pushes wait while a step runs; but every step rewrites the rows that its deltas touch. */
enum { STEP_BYTES = 16 * 1024 * 1024 };

/* Leaves the nodes good for encoding only. */
static void give_stored_names(ph_node *first, const ph_id_list *to_stored)
{
    for (ph_node *version = first; version; version = version->next_variant) {
        for (uint32_t i = 0; i < version->count; i++) {
            ph_entry *entry = &version->entries[i];
            entry->name = entry->kind == PH_LINE ? 0 : to_stored->items[entry->name];
            if (entry->kind == PH_INLINEE)
                give_stored_names(entry->inlinee, to_stored);
        }
    }
}

void store_add_records(database *db, int64_t window, dictionary *ids)
{
    ph_buffer encoded = {0};
    for (uint32_t i = 0; i < ids->profile->contexts.count && db_ok(db); i++) {
        const ph_context *context = &ids->profile->contexts.items[i];
        uint32_t stored = ids->to_stored.contexts.items[i];
        if (!context->record)
            continue;
        load_record(db, window, stored, ids->profile, &ids->stored);
        if (!db_ok(db))
            break;
        encoded.size = 0;
        give_stored_names(context->record, &ids->to_stored.names);
        ph_put_versions(&encoded, context->record);
        int64_t key = record_key(window, stored);
        db_run(db, "REPLACE INTO records VALUES (?, ?, ?)", "iib", key,
               checksum_of(key, encoded.data, encoded.size), &encoded);
    }
    ph_buffer_clear(&encoded);
    ph_profile_clear_records(ids->profile);
}

static void fold_fullest_window(store *self)
{
    database *db = &self->db;
    sqlite3_stmt *row = db_query(db,
                                 "SELECT w.id, s.build, w.folded_seq"
                                 " FROM windows w JOIN series s ON s.id = w.series"
                                 " WHERE w.unfolded_bytes > 0 ORDER BY w.unfolded_bytes DESC",
                                 "");
    uint64_t bytes = 0;
    if (db_row(db, row)) {
        int64_t window = sqlite3_column_int64(row, 0);
        int64_t build = sqlite3_column_int64(row, 1);
        uint64_t seq = column_count(row, 2);
        sqlite3_reset(row);

        dictionary *ids = dictionary_of(&self->dictionaries, db, build);
        bytes = load_deltas(db, window, &seq, STEP_BYTES, ids->profile, &ids->stored);
        store_add_records(db, window, ids);
        db_run(db,
               "UPDATE windows SET folded_seq = ?, unfolded_bytes = unfolded_bytes - ?"
               " WHERE id = ?",
               "iii", seq, bytes, window);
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
    sqlite3_stmt *row = db_query(db,
                                 "SELECT j.seq, j.window, length(j.ids) + length(j.samples)"
                                 " FROM journal j CROSS JOIN windows w ON w.id = j.window"
                                 " WHERE j.seq <= w.folded_seq ORDER BY j.seq",
                                 "");
    while (state->journal_bytes - state->unfolded_bytes > keep_bytes && db_row(db, row)) {
        must(PH_PUSH(&spent, (spent_delta){column_count(row, 0), sqlite3_column_int64(row, 1)}));
        state->journal_bytes -= column_count(row, 2);
    }
    sqlite3_reset(row);
    for (size_t i = 0; i < spent.count; i++) {
        const spent_delta *delta = &spent.items[i];
        db_run(db, "DELETE FROM journal WHERE seq = ?", "i", delta->seq);
        db_run(db, "UPDATE windows SET trimmed_seq = ? WHERE id = ?", "ii", delta->seq,
               delta->window);
    }
    free(spent.items);
}

bool store_fold_step(store *self, uint64_t keep_bytes, failure *why)
{
    store_begin(self);
    if (db_ok(&self->db))
        store_take_room(
            self, self->state.unfolded_bytes < STEP_BYTES ? self->state.unfolded_bytes : STEP_BYTES,
            &self->db.why);
    fold_fullest_window(self);
    trim_journal(self, keep_bytes);
    return store_commit(self, why);
}
