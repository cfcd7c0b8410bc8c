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
    free(job->pieces.items);
    archiver_clear(&job->archiver);
    *job = (fold_job){0};
}

typedef struct {
    database *db;
    fold_job *job;
    const window_info *window;
    ph_id_list names;
    ph_delta_records records;
} gatherer;

static void *keep(fold_job *job, const void *data, size_t size)
{
    void *copy = ph_arena_alloc(&job->copies, size + 1);
    return copy && size ? memcpy(copy, data, size) : copy;
}

static ph_status keep_pieces(gatherer *self, ph_cursor samples)
{
    fold_job *job = self->job;
    ph_id_list copied = {keep(job, self->names.items, self->names.count * sizeof(uint32_t)),
                         self->names.count, self->names.count};
    const ph_id_list *names = keep(job, &copied, sizeof copied);
    const uint8_t *at = keep(job, samples.at, ph_cursor_left(&samples));
    if (!copied.items || !names || !at)
        return PH_ENOMEM;
    for (size_t i = 0; i < self->records.count; at += self->records.items[i++].size) {
        ph_delta_record record = self->records.items[i];
        if (chunk_of(record.context) >= self->window->folding_chunk &&
            !PH_PUSH(&job->pieces, (record_piece){at, names, record.size, record.context}))
            return PH_ENOMEM;
    }
    return PH_OK;
}

static bool gather(void *closure, const stored_delta *delta)
{
    gatherer *self = closure;
    ph_status status = ph_read_delta_ids(delta->ids, ph_cursor_left(&delta->samples), &self->names,
                                         &self->records);
    db_check_decoded(self->db, status == PH_OK ? keep_pieces(self, delta->samples) : status,
                     "a delta in the journal");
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
    job->is_sorted = true;
}

static void start_fold(store *self, fold_job *job, int64_t id)
{
    database *db = &self->db;
    catalog rows = {0};
    const window_info *window = catalog_read_window(db, id, &rows);
    fold_job_clear(job);
    *job = (fold_job){.window = id, .rollbacks = self->rollbacks};
    gatherer reader = {db, job, .window = window};
    if (window)
        deltas_visit(db, id, window->folded_seq, gather, &reader);
    if (!window || !job->bytes || job->bytes > window->unfolded_bytes)
        db_check_decoded(db, PH_EFORMAT, "the journal that waits to be folded");
    free(reader.names.items);
    free(reader.records.items);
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
    /* Gathering takes about a tenth of the time that merging does. */
    size_t bytes = 0;
    if (!job->window) {
        start_fold(self, job, window);
        bytes = job->bytes / 10;
    }
    if (!job->is_sorted && bytes >= STEP_BYTES && db_ok(db))
        return;
    if (!job->is_sorted)
        sort_by_chunk(job);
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

fold_outcome store_fold_step(store *self, fold_job *job, uint64_t keep_bytes, failure *why)
{
    store_begin(self);
    savepoint start = store_save(self);
    drop_stale_job(self, job);
    /* Between folds, so that the journal stays small while pushes keep coming. */
    bool worked = !job->window && trim_journal(self, &job->archiver, keep_bytes);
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
