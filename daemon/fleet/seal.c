#include "daemon/fleet/seal.h"

#include "daemon/store/outbox.h"

#include <stdlib.h>
#include <sys/param.h>
#include <xxhash.h>

typedef struct {
    errand errand;
    char *group;
    int64_t last_row;
    uint64_t rows;
    sealed_delta delta;
} sealing;

void sealer_init(sealer *self, fleet *owner)
{
    *self = (sealer){.fleet = owner, .last_numbers = new_object()};
    arc4random_buf(self->run, sizeof self->run);
}

void sealer_clear(sealer *self)
{
    json_object_put(self->last_numbers);
}

static void put_merged(ph_buffer *out, ph_whole_delta merged)
{
    ph_buffer samples = {0};
    ph_put_delta_samples(&samples, merged.tables, &merged.records);
    merged.samples = ph_cursor_over(samples.data, samples.size);
    ph_put_whole_delta(out, &merged);
    out->failed |= samples.failed;
    ph_buffer_clear(&samples);
    free(merged.records.items);
}

/* `whole` starts as the first fragment. One that is alone, or that cannot be read, goes as it is:
 * the aggregator then sets it aside, and it holds up nothing here. */
static void merge_rest(database *db, sqlite3_stmt *row, sealing *task, ph_buffer *whole)
{
    ph_whole_delta first;
    ph_whole_delta next = {0};
    ph_status status = ph_read_own_delta(ph_cursor_over(whole->data, whole->size), &first);
    ph_whole_delta merged = {first.to, first.fragments, .tables = must_have(ph_profile_new()),
                             .amount = first.amount};
    bool fits = true;
    for (size_t bytes = whole->size; status == PH_OK && fits && db_row(db, row);) {
        ph_cursor stored = column_bytes(row, 4);
        bytes += ph_cursor_left(&stored);
        if (bytes > SEAL_BYTES || ph_read_own_delta(stored, &next) != PH_OK)
            break;
        fits = (task->rows > 1 || ph_merge_whole_delta(merged.tables, &first)) &&
               ph_merge_whole_delta(merged.tables, &next);
        merged.fragments += next.fragments;
        ph_amount_add(&merged.amount, next.amount);
        merged.to.first_ms = MIN(merged.to.first_ms, next.to.first_ms);
        task->rows++;
        task->last_row = sqlite3_column_int64(row, 0);
        ph_whole_delta_clear(&next);
    }
    if (task->rows > 1) {
        ph_buffer encoded = {.failed = !fits};
        if (fits)
            put_merged(&encoded, merged);
        ph_buffer_clear(whole);
        *whole = encoded;
    }
    ph_profile_free(merged.tables);
    ph_whole_delta_clear(&next);
    ph_whole_delta_clear(&first);
}

static bool merge_oldest_group(database *db, sealing *task, failure *why)
{
    db_begin_reading(db);
    sqlite3_stmt *row = outbox_oldest_group(db);
    if (db_row(db, row)) {
        task->rows = 1;
        task->last_row = sqlite3_column_int64(row, 0);
        task->group = must_have(strdup(column_text(row, 1)));
        task->delta.profile = must_have(strdup(column_text(row, 2)));
        task->delta.queued = sqlite3_column_int64(row, 3);
        ph_cursor first = column_bytes(row, 4);
        ph_buffer whole = {0};
        ph_put_bytes(&whole, first.at, ph_cursor_left(&first));
        merge_rest(db, row, task, &whole);
        ph_compress_delta(&task->delta.compressed, &whole);
        db_check_decoded(db, task->delta.compressed.failed ? PH_ENOMEM : PH_OK, "the outbox");
        ph_buffer_clear(&whole);
    }
    return db_finish(db, why);
}

static void commit_seal(errand *self, transaction *batch)
{
    const sealing *task = CONTAINER_OF(self, sealing, errand);
    outbox_seal(batch->store, task->group, task->last_row, &task->delta);
}

static bool number_and_commit(sealer *self, sealing *task, failure *why)
{
    const char *profile = task->delta.profile;
    ph_delta_id *id = &task->delta.id;
    uint64_t mark = XXH3_64bits(profile, strlen(profile));
    for (size_t i = 0; i < PH_ORIGIN_SIZE; i++)
        id->origin[i] = (uint8_t)(self->run[i] ^ mark >> i % 8 * 8);
    id->number = json_object_get_uint64(json_object_object_get(self->last_numbers, profile)) + 1;
    if (!writer_run_errand(self->fleet->writer, &task->errand, why))
        return false;
    must(json_object_object_add(self->last_numbers, profile,
                                must_have(json_object_new_uint64(id->number))) == 0);
    return true;
}

bool seal_waiting(sealer *self, failure *why)
{
    bool sealed = true;
    for (uint64_t left = writer_state(self->fleet->writer).unsealed.count; left && sealed;) {
        sealing task = {.errand.commit = commit_seal};
        sealed = merge_oldest_group(&self->fleet->reader, &task, why) &&
                 (!task.rows || number_and_commit(self, &task, why));
        left = task.rows ? ph_count_less(left, task.rows) : 0;
        free(task.group);
        sealed_delta_clear(&task.delta);
    }
    return sealed;
}
