#include "daemon/store/upkeep/fold.h"

#include "daemon/store/catalog.h"
#include "daemon/store/chunks.h"
#include "daemon/store/disk_space.h"
#include "daemon/store/record_index.h"
#include "daemon/store/sql.h"

#include <stdlib.h>

/* Each fold rewrites the chunks that it touches, so it takes many deltas at once. A step goes
 * through few enough bytes to hold up pushes for about 50 ms. */
enum { FOLD_BYTES = 16 << 20, STEP_BYTES = 3 << 20, TRIM_BYTES = 8 << 20, TRIM_DELTAS = 2048 };

void fold_job_clear(fold_job *job)
{
    ph_arena_clear(&job->copies);
    free(job->deltas.items);
    free(job->pieces.items);
    archiver_clear(&job->archiver);
    *job = (fold_job){0};
}

typedef struct {
    database *db;
    fold_job *job;
    const window_info *window;
} gatherer;

static void *keep(fold_job *job, const void *data, size_t size)
{
    void *copy = ph_arena_alloc(&job->copies, size + 1);
    return copy && size ? memcpy(copy, data, size) : copy;
}

static ph_cursor keep_bytes_of(fold_job *job, ph_cursor bytes)
{
    const uint8_t *at = keep(job, bytes.at, ph_cursor_left(&bytes));
    return at ? ph_cursor_over(at, ph_cursor_left(&bytes)) : (ph_cursor){0};
}

static bool gather(void *closure, const stored_delta *delta)
{
    gatherer *self = closure;
    const stored_delta copy = {delta->seq, keep_bytes_of(self->job, delta->ids),
                               keep_bytes_of(self->job, delta->samples)};
    if (!copy.ids.at || !copy.samples.at || !PH_PUSH(&self->job->deltas, copy))
        db_check_decoded(self->db, PH_ENOMEM, "");
    self->job->last_seq = delta->seq;
    self->job->bytes += delta_bytes(delta);
    /* A fold that was cut short goes on with the same deltas. */
    return self->window->folding_seq ? delta->seq < self->window->folding_seq
                                     : self->job->bytes < FOLD_BYTES;
}

/* A counting sort. */
static void sort_by_chunk(fold_job *job)
{
    uint32_t last = 0;
    for (size_t i = 0; i < job->pieces.count; i++)
        last = (uint32_t)ph_count_max(last, chunk_of(job->pieces.items[i].context));
    size_t *starts = must_have(calloc((size_t)last + 2, sizeof *starts));
    record_piece *sorted = must_have(calloc(job->pieces.count + 1, sizeof *sorted));
    for (size_t i = 0; i < job->pieces.count; i++)
        starts[chunk_of(job->pieces.items[i].context) + 1]++;
    for (uint32_t number = 0; number < last; number++)
        starts[number + 1] += starts[number];
    for (size_t i = 0; i < job->pieces.count; i++)
        sorted[starts[chunk_of(job->pieces.items[i].context)]++] = job->pieces.items[i];
    free(job->pieces.items);
    free(starts);
    job->pieces.items = sorted;
    job->pieces.capacity = job->pieces.count;
}

static ph_status cut_delta(fold_job *job, const stored_delta *delta, ph_id_list *names,
                           ph_delta_records *records)
{
    ph_status status =
        ph_read_delta_ids(delta->ids, ph_cursor_left(&delta->samples), names, records);
    if (status != PH_OK)
        return status;
    ph_id_list copied = {keep(job, names->items, names->count * sizeof(uint32_t)), names->count,
                         names->count};
    const ph_id_list *kept = keep(job, &copied, sizeof copied);
    if (!copied.items || !kept)
        return PH_ENOMEM;
    const uint8_t *at = delta->samples.at;
    for (size_t i = 0; i < records->count; at += records->items[i++].size) {
        ph_delta_record record = records->items[i];
        if (chunk_of(record.context) >= job->first_chunk &&
            !PH_PUSH(&job->pieces, (record_piece){at, kept, record.size, record.context}))
            return PH_ENOMEM;
    }
    return PH_OK;
}

static void cut_into_pieces(database *db, fold_job *job)
{
    ph_id_list names = {0};
    ph_delta_records records = {0};
    for (size_t i = 0; i < job->deltas.count && db_ok(db); i++)
        db_check_decoded(db, cut_delta(job, &job->deltas.items[i], &names, &records),
                         "a delta in the journal");
    free(names.items);
    free(records.items);
    job->deltas.count = 0;
    sort_by_chunk(job);
}

static void start_fold(store *self, fold_job *job, int64_t id)
{
    database *db = &self->db;
    catalog rows = {0};
    const window_info *window = catalog_read_window(db, id, &rows);
    fold_job_clear(job);
    *job = (fold_job){.window = id,
                      .rollbacks = self->rollbacks,
                      .first_chunk = window ? window->folding_chunk : 0};
    gatherer reader = {db, job, .window = window};
    if (window)
        deltas_visit(db, id, window->folded_seq, gather, &reader);
    if (!window || !job->bytes || job->bytes > window->unfolded_bytes)
        db_check_decoded(db, PH_EFORMAT, "the journal that waits to be folded");
    catalog_clear(&rows);
}

/* Returns the bytes that it has gone through. */
static size_t fold_chunk(database *db, fold_job *job, chunk_merger *merger, chunk *old)
{
    uint32_t number = chunk_of(job->pieces.items[job->next].context);
    size_t bytes = chunk_read(db, job->window, number, number, old) ? old->plain.size : 0;
    job->new_chunks += !bytes;
    for (size_t i = 0; i < old->count; i++)
        merger_add(merger, db, old->records[i], NULL);
    for (;
         job->next < job->pieces.count && chunk_of(job->pieces.items[job->next].context) == number;
         job->next++) {
        const record_piece *next = &job->pieces.items[job->next];
        merger_add(merger, db,
                   (stored_record){next->context, ph_cursor_over(next->variants, next->size)},
                   next->names);
        bytes += next->size;
    }
    chunk_write(db, job->window, number, merger_finish(merger, db));
    return bytes;
}

static void note_progress(store *self, fold_job *job)
{
    if (job->new_chunks)
        db_run(&self->db, "UPDATE windows SET chunks = chunks + ? WHERE id = ?", job->new_chunks,
               job->window);
    job->new_chunks = 0;
    if (job->next < job->pieces.count) {
        db_run(&self->db, "UPDATE windows SET folding_seq = ?, folding_chunk = ? WHERE id = ?",
               job->last_seq, chunk_of(job->pieces.items[job->next].context), job->window);
        return;
    }
    db_run(&self->db,
           "UPDATE windows SET folded_seq = ?, folding_seq = 0, folding_chunk = 0, unfolded_bytes "
           "= unfolded_bytes - ? WHERE id = ?",
           job->last_seq, job->bytes, job->window);
    self->state.unfolded_bytes = ph_count_less(self->state.unfolded_bytes, job->bytes);
    fold_job_clear(job);
}

static void drop_stale_job(store *self, fold_job *job)
{
    if (job->window &&
        (job->rollbacks != self->rollbacks ||
         !db_number(&self->db, "SELECT damage IS NULL FROM windows WHERE id = ?", job->window)))
        fold_job_clear(job);
}

void store_fold_some(store *self, fold_job *job, int64_t window)
{
    database *db = &self->db;
    drop_stale_job(self, job);
    /* Gathering and cutting each take about a tenth of the time that merging does. */
    size_t bytes = 0;
    if (!job->window) {
        start_fold(self, job, window);
        bytes = job->bytes / 10;
        if (bytes >= STEP_BYTES && db_ok(db))
            return;
    }
    if (job->deltas.count) {
        cut_into_pieces(db, job);
        bytes += job->bytes / 10;
    }
    window = job->window;
    if (db_ok(db))
        store_reserve_space(self, job->bytes < STEP_BYTES ? job->bytes : STEP_BYTES, &db->why);
    chunk_merger merger = {.index = index_batch_for(db, window, false)};
    chunk old = {0};
    while (job->next < job->pieces.count && bytes < STEP_BYTES && db_ok(db))
        bytes += fold_chunk(db, job, &merger, &old);
    chunk_clear(&old);
    index_batch_finish(merger.index);
    merger_clear(&merger);
    note_progress(self, job);
    db_blame_window(db, window);
    if (!db_ok(db))
        fold_job_clear(job);
}

typedef struct {
    uint64_t seq;
    int64_t window;
    bool is_kept;
} folded_delta;

/* False if there is nothing to trim. */
static bool trim_journal(store *self, delta_archiver *archiver, uint64_t keep_bytes)
{
    database *db = &self->db;
    uint64_t excess = ph_count_less(
        ph_count_less(self->state.journal_bytes, self->state.unfolded_bytes), keep_bytes);
    PH_ARRAY(folded_delta) oldest = {0};
    SCOPED db_rows *row = db_query(db, "SELECT j.seq, w.id, NOT w.sealed, f.bytes FROM journal j "
                                       "CROSS JOIN fragments f ON f.seq = j.seq"
                                       " CROSS JOIN windows w ON w.id = f.window WHERE j.seq <= "
                                       "w.folded_seq AND w.damage IS NULL ORDER BY j.seq");
    for (uint64_t bytes = 0;
         bytes < excess && bytes < TRIM_BYTES && oldest.count < TRIM_DELTAS && db_next(row);
         bytes += column_count(row, 3))
        must(PH_PUSH(&oldest, (folded_delta){column_count(row, 0), column_integer(row, 1),
                                             column_integer(row, 2)}));
    db_rewind(row);
    if (!oldest.count || oldest.items[0].seq != archiver->seq || !oldest.items[0].is_kept)
        archiver_clear(archiver);
    for (size_t i = 0; i < oldest.count && db_ok(db) && (!i || !archiver->seq); i++) {
        const folded_delta *delta = &oldest.items[i];
        uint64_t freed = delta->is_kept ? delta_archive_some(db, archiver, delta->seq)
                                        : delta_delete(db, delta->seq);
        self->state.journal_bytes = ph_count_less(self->state.journal_bytes, freed);
        db_blame_window(db, delta->window);
    }
    free(oldest.items);
    return oldest.count;
}

bool store_index_some(store *self)
{
    return db_number(&self->db, "SELECT EXISTS (SELECT 1 FROM unindexed)") &&
           store_reserve_space(self, STEP_BYTES, &(failure){0}) &&
           dictionaries_index_some(&self->db);
}

fold_outcome store_fold_step(store *self, fold_job *job, uint64_t keep_bytes, failure *why)
{
    store_begin(self);
    savepoint start = store_save(self);
    drop_stale_job(self, job);
    /* Between folds, so that the journal stays small while pushes keep coming. */
    bool worked =
        !job->window && (store_index_some(self) || trim_journal(self, &job->archiver, keep_bytes));
    int64_t fullest =
        worked ? 0
               : (int64_t)db_number(&self->db,
                                    "SELECT id FROM checked_windows WHERE unfolded_bytes > 0 AND "
                                    "damage IS NULL AND sound ORDER BY unfolded_bytes DESC");
    if (fullest)
        store_fold_some(self, job, fullest);
    failure damage;
    bool is_stuck = !store_release(self, start, &damage) && !damage.damaged_window;
    if (!store_commit(self, why))
        return FOLD_FAILED;
    if (is_stuck)
        *why = damage;
    return is_stuck ? FOLD_FAILED : worked || fullest ? FOLD_WORKED : FOLD_IDLE;
}
