#include "daemon/store/load.h"

#include "daemon/store/batch.h"
#include "daemon/store/chunks.h"
#include "daemon/store/deltas.h"

#include <stdlib.h>

typedef struct {
    database *db;
    record_batch pieces;
    uint64_t folding_seq;
    uint32_t folding_chunk;
    uint64_t bytes;
} delta_loader;

static bool add_delta(void *closure, const stored_delta *delta)
{
    delta_loader *self = closure;
    uint32_t first_context =
        delta->seq <= self->folding_seq ? self->folding_chunk * CHUNK_CONTEXTS : 0;
    self->bytes += delta_bytes(delta);
    db_check_decoded(self->db,
                     batch_add_delta(&self->pieces, delta->ids, delta->samples, first_context),
                     "a delta in the journal");
    return true;
}

static void load_chunks(database *db, int64_t window, ph_profile *profile, const ph_id_map *map)
{
    record_batch records = {.profile = profile, .map = map};
    chunk next = {0};
    for (uint32_t first = 0; chunk_read(db, window, first, UINT32_MAX, &next);
         first = next.number + 1) {
        for (size_t i = 0; i < next.count && db_ok(db); i++)
            db_check_decoded(
                db, batch_add_record(&records, next.records[i].context, next.records[i].variants),
                "a record");
    }
    db_check_decoded(db, batch_finish(&records), "a record");
    chunk_clear(&next);
}

void load_window(database *db, const window_info *window, ph_profile *profile, const ph_id_map *map)
{
    if (!db_ok(db))
        return;
    load_chunks(db, window->id, profile, map);
    chunks_expect_all(db, window->id);
    delta_loader loader = {
        db, {.profile = profile, .map = map}, window->folding_seq, window->folding_chunk, 0};
    if (window->unfolded_bytes)
        deltas_visit(db, window->id, window->folded_seq, add_delta, &loader);
    db_check_decoded(db, batch_finish(&loader.pieces), "a delta in the journal");
    db_check_decoded(db, loader.bytes == window->unfolded_bytes ? PH_OK : PH_EFORMAT,
                     "a delta in the journal");
    db_blame_window(db, window->id);
}

void load_total(database *db, const total_info *total, ph_profile *profile, const ph_id_map *map)
{
    load_chunks(db, total->id, profile, map);
    profile->saturated |= total->is_saturated;
    db_blame_window(db, total->id);
}

/* It is checked first, because a merge cannot be taken back. */
static bool is_readable(database *db, const total_info *total)
{
    total_check(db, total);
    if (db->why.code != FAIL_DAMAGED)
        return db_ok(db);
    db->skipped_row = db->why;
    db->skipped_row.damaged_window = total->id;
    db->why.code = FAIL_NONE;
    return false;
}

void load_windows(database *db, window_list *windows, ph_profile *profile, const ph_id_map *map)
{
    total_list totals = {0};
    /* A damaged name must be traced to the windows that use it. */
    if (windows->count >= FEWEST_IN_A_TOTAL && !db->skipped_row.code)
        totals_read(db, windows->items[0]->series, &totals);
    for (size_t i = 0; i < totals.count && db_ok(db); i++) {
        if (total_fits(&totals.items[i], windows) && is_readable(db, &totals.items[i])) {
            load_total(db, &totals.items[i], profile, map);
            total_remove_members(&totals.items[i], windows);
        }
    }
    for (size_t i = 0; i < windows->count; i++)
        load_window(db, windows->items[i], profile, map);
    windows->count = 0;
    free(totals.items);
}

void load_deltas(database *db, int64_t window, uint64_t after, ph_profile *profile,
                 const ph_id_map *map)
{
    if (!db_ok(db))
        return;
    delta_loader loader = {db, .pieces = {.profile = profile, .map = map}};
    deltas_visit(db, window, after, add_delta, &loader);
    db_check_decoded(db, batch_finish(&loader.pieces), "a delta in the journal");
    db_blame_window(db, window);
}
