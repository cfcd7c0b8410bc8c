#include "daemon/store/chunks.h"

#include "daemon/store/checksum.h"
#include "daemon/store/compress.h"
#include "formats/delta/delta.h"

static bool split_records(chunk *self)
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

bool chunk_read(database *db, int64_t window, uint32_t first, uint32_t last, chunk *out)
{
    SCOPED db_rows *row = db_query(db,
                                   "SELECT window_and_chunk, records, checksum FROM chunks WHERE "
                                   "window_and_chunk BETWEEN ? AND ?",
                                   chunk_key(window, first), chunk_key(window, last));
    out->count = 0;
    if (!db_next(row))
        return false;
    int64_t key = column_integer(row, 0);
    ph_cursor stored = column_bytes(row, 1);
    out->number = (uint32_t)key;
    if (checksum_matches(row, 2, checksum_of_column(key, row, 1), "a record") &&
        store_decompress(db, &stored, &out->plain, "a record") && !split_records(out))
        db_check_decoded(db, PH_EFORMAT, "a record");
    db_blame_window(db, window);
    return db_ok(db);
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

void chunk_write(database *db, int64_t window, uint32_t number, const ph_buffer *plain)
{
    ph_buffer stored = {.failed = plain->failed};
    int64_t key = chunk_key(window, number);
    store_compress(db, bytes_of(plain), &stored);
    db_run(db, "REPLACE INTO chunks VALUES (?, ?, ?)", key,
           checksum_of(key, stored.data, stored.size), &stored);
    ph_buffer_clear(&stored);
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

void merger_add(chunk_merger *self, database *db, stored_record record, const ph_id_list *names)
{
    ph_profile *sums = sums_of(self);
    uint32_t slot = record.context % CHUNK_CONTEXTS;
    ph_cursor *alone = &self->alone[slot];
    if (!names && !alone->at && !sums->contexts.items[slot].record) {
        *alone = record.variants;
        return;
    }
    if (alone->at && db_ok(db))
        db_check_decoded(db, ph_merge_variants(sums, slot, NULL, *alone), "a record");
    *alone = (ph_cursor){0};
    if (db_ok(db))
        db_check_decoded(db, ph_merge_variants(sums, slot, names, record.variants), "a record");
}

void merger_write(chunk_merger *self, database *db, int64_t window, uint32_t number)
{
    ph_profile *sums = sums_of(self);
    self->plain.size = 0;
    for (uint32_t slot = 0; slot < CHUNK_CONTEXTS && db_ok(db); slot++) {
        self->record.size = 0;
        ph_put_variants(&self->record, sums->contexts.items[slot].record);
        self->plain.failed |= self->record.failed;
        if (self->alone[slot].at || self->record.size)
            chunk_put_record(&self->plain, slot,
                             self->record.size ? bytes_of(&self->record) : self->alone[slot]);
    }
    chunk_write(db, window, number, &self->plain);
    memset(self->alone, 0, sizeof self->alone);
    ph_profile_clear_records(sums);
}

void merger_clear(chunk_merger *self)
{
    ph_profile_free(self->sums);
    ph_buffer_clear(&self->record);
    ph_buffer_clear(&self->plain);
    *self = (chunk_merger){0};
}
