#include "daemon/store/deltas.h"

#include "daemon/store/checksum.h"
#include "daemon/store/compress.h"

#include <sys/param.h>

enum { FRAME_BYTES = 8 << 20 };

static int64_t checksum_of_delta(const stored_delta *delta)
{
    int64_t of_ids = checksum_of((int64_t)delta->seq, delta->ids.at, ph_cursor_left(&delta->ids));
    return checksum_of(of_ids, delta->samples.at, ph_cursor_left(&delta->samples));
}

void delta_write(database *db, const stored_delta *delta)
{
    db_run(db, "INSERT INTO journal VALUES (?, ?, ?, ?)", delta->seq, checksum_of_delta(delta),
           delta->ids, delta->samples);
}

static bool visit_in_archive(database *db, uint64_t seq, delta_visitor visit, void *closure)
{
    static const char what[] = "a delta in the archive";
    SCOPED db_rows *row = db_query(db, "SELECT delta, checksum FROM archive WHERE seq = ?", seq);
    if (!db_next(row))
        return false;
    ph_cursor stored = column_bytes(row, 0);
    ph_buffer ids = {0};
    ph_buffer samples = {0};
    if (checksum_matches(row, 1, checksum_of_column((int64_t)seq, row, 0), what) &&
        store_decompress(db, &stored, &ids, what) &&
        store_decompress_rest(db, stored, &samples, what))
        visit(closure, &(stored_delta){seq, bytes_of(&ids), bytes_of(&samples)});
    ph_buffer_clear(&ids);
    ph_buffer_clear(&samples);
    return true;
}

bool delta_visit(database *db, uint64_t seq, delta_visitor visit, void *closure)
{
    SCOPED db_rows *row =
        db_query(db, "SELECT ids, samples, checksum FROM journal WHERE seq = ?", seq);
    if (!db_next(row))
        return visit_in_archive(db, seq, visit, closure);
    const stored_delta delta = {seq, column_bytes(row, 0), column_bytes(row, 1)};
    if (checksum_matches(row, 2, checksum_of_delta(&delta), "a delta in the journal"))
        visit(closure, &delta);
    return true;
}

typedef struct {
    delta_visitor visit;
    void *closure;
    bool wants_more;
} delta_walk;

static bool take_delta(void *closure, const stored_delta *delta)
{
    delta_walk *walk = closure;
    walk->wants_more = walk->visit(walk->closure, delta);
    return walk->wants_more;
}

void deltas_visit(database *db, int64_t window, uint64_t after, delta_visitor visit, void *closure)
{
    if (!db_ok(db))
        return;
    delta_walk walk = {visit, closure, true};
    SCOPED db_rows *row = db_query(
        db, "SELECT seq, sound FROM checked_fragments WHERE window = ? AND seq > ? ORDER BY seq",
        window, after);
    while (walk.wants_more && db_next(row) &&
           db_check_sound(db, column_integer(row, 1), "a fragment's row")) {
        if (!delta_visit(db, column_count(row, 0), take_delta, &walk))
            db_check_decoded(db, PH_EFORMAT, "a delta in the journal");
    }
    db_blame_window(db, window);
}

void archiver_clear(delta_archiver *self)
{
    ph_buffer_clear(&self->plain);
    ph_buffer_clear(&self->stored);
    *self = (delta_archiver){0};
}

static bool copy_delta(void *closure, const stored_delta *delta)
{
    delta_archiver *self = closure;
    self->seq = delta->seq;
    self->ids_size = ph_cursor_left(&delta->ids);
    ph_buffer_reserve(&self->plain, delta_bytes(delta) + 1);
    ph_put_bytes(&self->plain, delta->ids.at, self->ids_size);
    ph_put_bytes(&self->plain, delta->samples.at, ph_cursor_left(&delta->samples));
    return true;
}

static void compress_next(database *db, delta_archiver *self, size_t size)
{
    store_compress(db, ph_cursor_over(self->plain.data + self->compressed, size), &self->stored);
    self->compressed += size;
}

/* The ids are one frame, and the samples are one or more. Returns whether all are made. */
static bool compress_some(database *db, delta_archiver *self)
{
    bool is_large = self->plain.size > FRAME_BYTES;
    if (!self->stored.size) {
        compress_next(db, self, self->ids_size);
        if (is_large)
            return false;
    }
    compress_next(db, self, MIN(self->plain.size - self->compressed, (size_t)FRAME_BYTES));
    return self->compressed == self->plain.size;
}

static uint64_t delete_from_journal(database *db, uint64_t seq)
{
    uint64_t bytes =
        db_number(db, "SELECT length(ids) + length(samples) FROM journal WHERE seq = ?", seq);
    db_run(db, "DELETE FROM journal WHERE seq = ?", seq);
    return bytes;
}

uint64_t delta_archive_some(database *db, delta_archiver *self, uint64_t seq)
{
    if (self->seq != seq) {
        archiver_clear(self);
        delta_visit(db, seq, copy_delta, self);
        db_check_decoded(db, self->plain.failed ? PH_ENOMEM : PH_OK, "");
        if (db_ok(db) && self->plain.size > FRAME_BYTES)
            return 0;
    }
    if (db_ok(db) && !compress_some(db, self) && db_ok(db))
        return 0;
    db_run(db, "REPLACE INTO archive VALUES (?, ?, ?)", seq,
           checksum_of((int64_t)seq, self->stored.data, self->stored.size), &self->stored);
    archiver_clear(self);
    return delete_from_journal(db, seq);
}

uint64_t delta_delete(database *db, uint64_t seq)
{
    db_run(db, "DELETE FROM archive WHERE seq = ?", seq);
    return delete_from_journal(db, seq);
}
