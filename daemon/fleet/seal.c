#include "daemon/fleet/seal.h"

#include "common/random.h"
#include "daemon/store/outbox.h"
#include "proto/delta_batch.h"

#include <stdlib.h>
#include <sys/param.h>
#include <xxhash.h>

typedef struct {
    awaited_write write;
    int64_t last_row;
    uint64_t rows;
    sealed_delta delta;
} sealing;

void sealer_init(sealer *self, fleet *owner)
{
    *self = (sealer){.fleet = owner, .last_numbers = new_object()};
    ph_random_bytes(self->run, sizeof self->run);
}

void sealer_clear(sealer *self)
{
    json_object_put(self->last_numbers);
}

typedef struct {
    sealing *task;
    ph_buffer first; /* which is sent as it is if it stays alone */
    ph_batch_writer batch;
    size_t bytes;
    size_t most_bytes;
} group_packer;

/* False for a command, and for a fragment without an id, which an aggregator could not tell from
 * the rest of a batch that it tries again. */
static bool add_to_batch(ph_batch_writer *batch, ph_cursor stored)
{
    ph_whole_delta delta;
    bool fits = ph_read_own_delta(stored, &delta) == PH_OK && delta.origin.id;
    if (fits)
        ph_batch_add(batch, &delta);
    ph_whole_delta_clear(&delta);
    return fits;
}

static bool take_row(void *closure, const unsealed_row *row)
{
    group_packer *self = closure;
    sealing *task = self->task;
    self->bytes += ph_cursor_left(&row->content);
    if (!task->rows) {
        task->delta = (sealed_delta){must_have(strdup(row->profile)), .queued = row->queued,
                                     .is_damaged = row->is_damaged};
        ph_put_bytes(&self->first, row->content.at, ph_cursor_left(&row->content));
    } else if (row->is_damaged || self->bytes > self->most_bytes ||
               (task->rows == 1 &&
                !add_to_batch(&self->batch, ph_cursor_over(self->first.data, self->first.size))) ||
               !add_to_batch(&self->batch, row->content)) {
        return false;
    }
    task->rows++;
    task->last_row = row->id;
    return !row->is_damaged && task->rows < PH_MOST_BATCHED;
}

static bool pack_oldest_group(fleet *owner, sealing *task, failure *why)
{
    database *db = &owner->reader;
    /* An aggregator with the same limit takes any such batch, even one of nothing but tables. */
    size_t within_limit = (*owner->writer->settings)->limits.decompressed / PH_TABLE_ENTRY_BYTES;
    group_packer packer = {task, .most_bytes = MIN(SEAL_BYTES, within_limit)};
    db_begin_reading(db);
    outbox_visit_oldest_group(db, take_row, &packer);
    ph_buffer batch = {0};
    if (task->rows > 1)
        ph_put_batch(&batch, &packer.batch);
    if (task->rows)
        ph_compress_delta(&task->delta.compressed, task->rows > 1 ? &batch : &packer.first);
    db_check_decoded(db, task->delta.compressed.failed ? PH_ENOMEM : PH_OK, "the outbox");
    ph_buffer_clear(&batch);
    ph_batch_writer_clear(&packer.batch);
    ph_buffer_clear(&packer.first);
    return db_finish(db, why);
}

static void commit_seal(write_job *self, transaction *batch)
{
    const sealing *task = CONTAINER_OF(self, sealing, write.job);
    outbox_seal(batch->store, task->last_row, &task->delta);
}

static bool number_and_commit(sealer *self, sealing *task, failure *why)
{
    const char *profile = task->delta.profile;
    ph_delta_id *id = &task->delta.id;
    uint64_t mark = XXH3_64bits(profile, strlen(profile));
    for (size_t i = 0; i < PH_ORIGIN_SIZE; i++)
        id->origin[i] = (uint8_t)(self->run[i] ^ mark >> i % 8 * 8);
    id->number = json_object_get_uint64(json_object_object_get(self->last_numbers, profile)) + 1;
    if (!awaited_write_run(self->fleet->writer, &task->write, why))
        return false;
    must(json_object_object_add(self->last_numbers, profile,
                                must_have(json_object_new_uint64(id->number))) == 0);
    return true;
}

bool seal_waiting(sealer *self, failure *why)
{
    bool sealed = true;
    for (uint64_t left = writer_state(self->fleet->writer).unsealed.count; left && sealed;) {
        sealing task = {.write.job.apply = commit_seal};
        sealed = pack_oldest_group(self->fleet, &task, why) &&
                 (!task.rows || number_and_commit(self, &task, why));
        left = task.rows ? ph_count_less(left, task.rows) : 0;
        sealed_delta_clear(&task.delta);
    }
    return sealed;
}
