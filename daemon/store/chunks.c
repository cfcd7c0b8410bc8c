#include "daemon/store/chunks.h"

#include "daemon/store/checksum.h"
#include "daemon/store/compress.h"
#include "daemon/store/record_index.h"
#include "formats/delta/delta.h"
#include "formats/delta/shape.h"

#include <sys/param.h>

/* Counts are stored in pieces, which fill pages. Rows of about a page would leave a third empty. */
enum { PIECE_BYTES = 2000 };

#define SELECT_CHUNKS                                                                              \
    "SELECT window_and_chunk, shape, checksum, records FROM chunks"                                \
    " WHERE window_and_chunk BETWEEN ? AND ?"

static bool list_records(chunk *self)
{
    ph_cursor in = bytes_of(&self->plain);
    for (uint64_t least = 0; ph_cursor_left(&in);) {
        uint64_t slot = ph_get_varint(&in);
        uint64_t size = ph_get_varint(&in);
        if (in.fault || slot < least || slot >= CHUNK_CONTEXTS || !size ||
            size > ph_cursor_left(&in))
            return false;
        self->records[self->count++] = (stored_record){
            self->number * CHUNK_CONTEXTS + (uint32_t)slot, ph_cursor_over(in.at, size)};
        in.at += size;
        least = slot + 1;
    }
    return true;
}

/* What is stored of a chunk, still compressed. The shape is empty if the chunk is whole. */
typedef struct {
    ph_buffer own;
    ph_buffer shape;
} chunk_parts;

static void put_column(ph_buffer *out, const db_rows *row, int column)
{
    ph_cursor bytes = column_bytes(row, column);
    ph_put_bytes(out, bytes.at, ph_cursor_left(&bytes));
}

static int64_t checksum_of_chunk(int64_t key, int64_t shape, const ph_buffer *own)
{
    return checksum_of(shape ? checksum_of(key, &shape, sizeof shape) : key, own->data, own->size);
}

/* For a row of SELECT_CHUNKS. Returns whether the parts are sound. */
static bool fetch_parts(database *db, const db_rows *row, chunk_parts *out)
{
    int64_t key = column_integer(row, 0);
    int64_t shape = column_integer(row, 1);
    put_column(&out->own, row, 3);
    if (shape) {
        SCOPED db_rows *piece =
            db_query(db, "SELECT bytes FROM counts WHERE chunk = ? ORDER BY id", key);
        while (db_next(piece))
            put_column(&out->own, piece, 0);
        SCOPED db_rows *shared =
            db_query(db, "SELECT shape, checksum FROM shapes WHERE id = ?", shape);
        if (db_check_sound(db,
                           db_next(shared) &&
                               checksum_of_column(shape, shared, 0) == column_integer(shared, 1),
                           "the shape of a record"))
            put_column(&out->shape, shared, 0);
    }
    db_check_decoded(db, out->own.failed || out->shape.failed ? PH_ENOMEM : PH_OK, "");
    return db_ok(db) &&
           checksum_matches(row, 2, checksum_of_chunk(key, shape, &out->own), "a record");
}

static void parts_clear(chunk_parts *parts)
{
    ph_buffer_clear(&parts->own);
    ph_buffer_clear(&parts->shape);
}

static void decode_parts(database *db, const chunk_parts *parts, ph_buffer *plain)
{
    ph_cursor own = bytes_of(&parts->own);
    if (!parts->shape.size) {
        store_decompress(db, &own, plain, "a record");
        return;
    }
    ph_cursor shared = bytes_of(&parts->shape);
    ph_buffer shape = {0};
    ph_buffer bits = {0};
    ph_buffer numbers = {0};
    plain->size = 0;
    bool joined = store_decompress(db, &shared, &shape, "a record") &&
                  store_decompress(db, &own, &bits, "a record") &&
                  store_decompress(db, &own, &numbers, "a record") &&
                  ph_join_records(plain, bytes_of(&shape), bytes_of(&bits), bytes_of(&numbers));
    db_check_decoded(db, plain->failed ? PH_ENOMEM : joined ? PH_OK : PH_EFORMAT, "a record");
    ph_buffer_clear(&shape);
    ph_buffer_clear(&bits);
    ph_buffer_clear(&numbers);
}

bool chunk_read(database *db, int64_t window, uint32_t first, uint32_t last, chunk *out)
{
    SCOPED db_rows *row =
        db_query(db, SELECT_CHUNKS, chunk_key(window, first), chunk_key(window, last));
    out->count = 0;
    if (!db_next(row))
        return false;
    out->number = (uint32_t)column_integer(row, 0);
    chunk_parts parts = {0};
    if (fetch_parts(db, row, &parts))
        decode_parts(db, &parts, &out->plain);
    parts_clear(&parts);
    if (db_ok(db) && !list_records(out))
        db_check_decoded(db, PH_EFORMAT, "a record");
    db_blame_window(db, window);
    return db_ok(db);
}

uint64_t chunks_check(database *db, int64_t window)
{
    SCOPED db_rows *row =
        db_query(db, SELECT_CHUNKS, chunk_key(window, 0), chunk_key(window, UINT32_MAX));
    uint64_t count = 0;
    for (; db_next(row); count++) {
        chunk_parts parts = {0};
        fetch_parts(db, row, &parts);
        parts_clear(&parts);
    }
    return count;
}

static uint64_t count_chunks(database *db, int64_t window)
{
    return db_number(db, "SELECT count(*) FROM chunks WHERE window_and_chunk BETWEEN ? AND ?",
                     chunk_key(window, 0), chunk_key(window, UINT32_MAX));
}

void chunks_record_count(database *db, int64_t window)
{
    db_run(db, "UPDATE windows SET chunks = ? WHERE id = ?", count_chunks(db, window), window);
}

void chunks_expect_all(database *db, int64_t window)
{
    uint64_t noted = db_number(db,
                               "SELECT chunks FROM windows WHERE id = ?1 UNION ALL"
                               " SELECT chunks FROM totals WHERE id = ?1",
                               window);
    if (count_chunks(db, window) != noted && db_ok(db))
        fail(&db->why, FAIL_DAMAGED, "the store is damaged: a window lacks a row of its records");
    db_blame_window(db, window);
}

void chunk_clear(chunk *self)
{
    ph_buffer_clear(&self->plain);
    self->count = 0;
}

void chunk_put_record(ph_buffer *plain, uint32_t context, ph_cursor variants)
{
    ph_put_varint(plain, context % CHUNK_CONTEXTS);
    ph_put_varint(plain, ph_cursor_left(&variants));
    ph_put_bytes(plain, variants.at, ph_cursor_left(&variants));
}

/* Returns about the bytes that it has freed. */
static uint64_t delete_chunk(database *db, int64_t key)
{
    SCOPED db_rows *row =
        db_query(db, "SELECT shape, length(records) FROM chunks WHERE window_and_chunk = ?", key);
    if (!db_next(row))
        return 0;
    int64_t shape = column_integer(row, 0);
    uint64_t bytes = column_count(row, 1);
    db_rewind(row);
    db_run(db, "DELETE FROM chunks WHERE window_and_chunk = ?", key);
    db_run(db, "DELETE FROM counts WHERE chunk = ?", key);
    bytes += db_changes(db) * PIECE_BYTES;
    if (shape)
        db_run(db,
               "DELETE FROM shapes WHERE id = ?1"
               " AND NOT EXISTS (SELECT 1 FROM chunks WHERE shape = ?1)",
               shape);
    return bytes;
}

bool chunks_delete_some(database *db, int64_t window)
{
    enum { STEP_CHUNKS = 256, STEP_BYTES = 8 << 20 };
    for (uint64_t count = 0, bytes = 0; count < STEP_CHUNKS && bytes < STEP_BYTES; count++) {
        int64_t key = (int64_t)db_number(
            db, "SELECT window_and_chunk FROM chunks WHERE window_and_chunk BETWEEN ? AND ?",
            chunk_key(window, 0), chunk_key(window, UINT32_MAX));
        if (!key)
            return false;
        bytes += delete_chunk(db, key);
    }
    return true;
}

void chunk_write(database *db, int64_t window, uint32_t number, const ph_buffer *plain)
{
    ph_buffer own = {.failed = plain->failed};
    int64_t key = chunk_key(window, number);
    store_compress(db, bytes_of(plain), &own);
    delete_chunk(db, key);
    db_run(db, "INSERT INTO chunks VALUES (?, NULL, ?, ?)", key, checksum_of_chunk(key, 0, &own),
           &own);
    ph_buffer_clear(&own);
}

void chunk_shape_add(database *db, const ph_buffer *sum, chunk_shape *out)
{
    out->bytes.size = 0;
    db_check_decoded(db, ph_put_shape(&out->bytes, bytes_of(sum)) ? PH_OK : PH_EFORMAT, "a record");
    ph_buffer stored = {.failed = sum->failed || out->bytes.failed};
    store_compress(db, bytes_of(&out->bytes), &stored);
    db_run(db, "INSERT INTO shapes (checksum, shape) VALUES (0, ?)", &stored);
    out->id = db_last_id(db);
    db_run(db, "UPDATE shapes SET checksum = ? WHERE id = ?",
           checksum_of(out->id, stored.data, stored.size), out->id);
    ph_buffer_clear(&stored);
}

/* False unless the records come back exactly, since the chunk may be their only copy. */
static bool encode_split(database *db, const ph_buffer *plain, ph_cursor shape, ph_buffer *own)
{
    ph_buffer bits = {0};
    ph_buffer numbers = {0};
    ph_buffer again = {0};
    bool fits = ph_split_records(&bits, &numbers, shape, bytes_of(plain)) &&
                ph_join_records(&again, shape, bytes_of(&bits), bytes_of(&numbers)) &&
                again.size == plain->size && memcmp(again.data, plain->data, again.size) == 0;
    store_compress(db, bytes_of(&bits), own);
    store_compress(db, bytes_of(&numbers), own);
    db_check_decoded(db, bits.failed || numbers.failed || again.failed ? PH_ENOMEM : PH_OK, "");
    ph_buffer_clear(&bits);
    ph_buffer_clear(&numbers);
    ph_buffer_clear(&again);
    return fits;
}

void chunk_write_split(database *db, int64_t window, uint32_t number, const ph_buffer *plain,
                       const chunk_shape *shape)
{
    ph_buffer own = {0};
    int64_t key = chunk_key(window, number);
    if (db_ok(db) && encode_split(db, plain, bytes_of(&shape->bytes), &own)) {
        delete_chunk(db, key);
        db_run(db, "INSERT INTO chunks VALUES (?, ?, ?, x'')", key, shape->id,
               checksum_of_chunk(key, shape->id, &own));
        for (size_t at = 0; at < own.size; at += PIECE_BYTES)
            db_run(db, "INSERT INTO counts (chunk, bytes) VALUES (?, ?)", key,
                   db_blob(own.data + at, MIN((size_t)PIECE_BYTES, own.size - at)));
    } else {
        chunk_write(db, window, number, plain);
    }
    ph_buffer_clear(&own);
}

static ph_profile *sums_of(chunk_merger *self)
{
    if (self->sums)
        return self->sums;
    self->sums = must_have(ph_profile_new());
    for (uint32_t slot = 0; slot < CHUNK_CONTEXTS; slot++)
        must(ph_contexts_intern(&self->sums->contexts, PH_NONE, 0, slot) == slot);
    return self->sums;
}

static void settle_slot(chunk_merger *self, database *db, uint32_t slot)
{
    if (self->alone[slot].at && db_ok(db))
        db_check_decoded(db, ph_merge_variants(sums_of(self), slot, NULL, self->alone[slot]),
                         "a record");
    self->alone[slot] = (ph_cursor){0};
}

void merger_add(chunk_merger *self, database *db, stored_record record, const ph_id_list *names)
{
    ph_profile *sums = sums_of(self);
    uint32_t slot = record.context % CHUNK_CONTEXTS;
    self->first_context = record.context - slot;
    if (!names && !self->alone[slot].at && !sums->contexts.items[slot].record) {
        self->alone[slot] = record.variants;
        return;
    }
    settle_slot(self, db, slot);
    if (db_ok(db))
        db_check_decoded(db, ph_merge_variants(sums, slot, names, record.variants), "a record");
}

void merger_settle(chunk_merger *self, database *db)
{
    for (uint32_t slot = 0; slot < CHUNK_CONTEXTS; slot++)
        settle_slot(self, db, slot);
}

const ph_buffer *merger_finish(chunk_merger *self, const database *db)
{
    ph_profile *sums = sums_of(self);
    self->plain.size = 0;
    for (uint32_t slot = 0; slot < CHUNK_CONTEXTS && db_ok(db); slot++) {
        self->record.size = 0;
        ph_put_variants(&self->record, sums->contexts.items[slot].record);
        self->plain.failed |= self->record.failed;
        if (self->index && self->record.size)
            index_batch_add(self->index, self->first_context + slot, bytes_of(&self->record), NULL);
        if (self->alone[slot].at || self->record.size)
            chunk_put_record(&self->plain, slot,
                             self->record.size ? bytes_of(&self->record) : self->alone[slot]);
    }
    self->has_saturated |= ph_profile_saturated(sums);
    memset(self->alone, 0, sizeof self->alone);
    ph_profile_clear_records(sums);
    return &self->plain;
}

void merger_clear(chunk_merger *self)
{
    ph_profile_free(self->sums);
    ph_buffer_clear(&self->record);
    ph_buffer_clear(&self->plain);
    *self = (chunk_merger){0};
}
