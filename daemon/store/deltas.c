#include "daemon/store/deltas.h"

#include "daemon/store/checksum.h"
#include "daemon/store/compress.h"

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
        store_decompress(db, &stored, &ids, what) && store_decompress(db, &stored, &samples, what))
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

static bool add_to_archive(void *db, const stored_delta *delta)
{
    ph_buffer stored = {0};
    store_compress(db, delta->ids, &stored);
    store_compress(db, delta->samples, &stored);
    db_run(db, "REPLACE INTO archive VALUES (?, ?, ?)", delta->seq,
           checksum_of((int64_t)delta->seq, stored.data, stored.size), &stored);
    ph_buffer_clear(&stored);
    return true;
}

static uint64_t delete_from_journal(database *db, uint64_t seq)
{
    uint64_t bytes =
        db_number(db, "SELECT length(ids) + length(samples) FROM journal WHERE seq = ?", seq);
    db_run(db, "DELETE FROM journal WHERE seq = ?", seq);
    return bytes;
}

uint64_t delta_archive(database *db, uint64_t seq)
{
    delta_visit(db, seq, add_to_archive, db);
    return delete_from_journal(db, seq);
}

uint64_t delta_delete(database *db, uint64_t seq)
{
    db_run(db, "DELETE FROM archive WHERE seq = ?", seq);
    return delete_from_journal(db, seq);
}
