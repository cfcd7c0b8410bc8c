#include "daemon/fleet/seal.h"

#include "common/random.h"
#include "daemon/store/outbox.h"

#include <stdlib.h>
#include <sys/param.h>
#include <xxhash.h>

typedef struct {
    fleet_write write;
    char *group;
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

typedef struct {
    sealing *task;
    ph_buffer first_bytes;
    bool first_is_readable;
    ph_whole_delta first;
    ph_whole_delta sum; /* its tables hold the samples, once there is a second fragment */
    size_t bytes;
    bool out_of_memory;
} group_merger;

static void start_group(group_merger *self, const unsealed_fragment *fragment)
{
    self->task->group = must_have(strdup(fragment->group));
    self->task->delta.profile = must_have(strdup(fragment->profile));
    self->task->delta.queued = fragment->queued;
    ph_put_bytes(&self->first_bytes, fragment->delta.at, ph_cursor_left(&fragment->delta));
    ph_cursor copy = ph_cursor_over(self->first_bytes.data, self->first_bytes.size);
    self->first_is_readable = ph_read_own_delta(copy, &self->first) == PH_OK;
    self->sum =
        (ph_whole_delta){self->first.to, self->first.fragments,
                         .tables = must_have(ph_profile_new()), .amount = self->first.amount};
}

static bool add_to_group(group_merger *self, ph_cursor stored)
{
    ph_whole_delta next;
    bool readable = ph_read_own_delta(stored, &next) == PH_OK;
    if (readable) {
        ph_profile *into = self->sum.tables;
        self->out_of_memory =
            (self->task->rows == 1 && !ph_merge_whole_delta(into, &self->first)) ||
            !ph_merge_whole_delta(into, &next);
        self->sum.fragments += next.fragments;
        ph_amount_add(&self->sum.amount, next.amount);
        self->sum.to.first_ms = MIN(self->sum.to.first_ms, next.to.first_ms);
    }
    ph_whole_delta_clear(&next);
    return readable;
}

/* A fragment that is alone, or that cannot be read, is sent as it is. The aggregator then sets the
 * damaged one aside, and it holds up nothing here. */
static bool take_fragment(void *closure, const unsealed_fragment *fragment)
{
    group_merger *self = closure;
    self->bytes += ph_cursor_left(&fragment->delta);
    if (!self->task->rows)
        start_group(self, fragment);
    else if (self->bytes > SEAL_BYTES || !add_to_group(self, fragment->delta))
        return false;
    self->task->rows++;
    self->task->last_row = fragment->row;
    return self->first_is_readable && !self->out_of_memory;
}

static bool merge_oldest_group(database *db, sealing *task, failure *why)
{
    group_merger merger = {.task = task};
    db_begin_reading(db);
    outbox_visit_oldest_group(db, take_fragment, &merger);
    ph_buffer merged = {.failed = merger.out_of_memory};
    if (task->rows > 1 && !merger.out_of_memory)
        put_merged(&merged, merger.sum);
    if (task->rows)
        ph_compress_delta(&task->delta.compressed, task->rows > 1 ? &merged : &merger.first_bytes);
    db_check_decoded(db, task->delta.compressed.failed ? PH_ENOMEM : PH_OK, "the outbox");
    ph_buffer_clear(&merged);
    ph_profile_free(merger.sum.tables);
    ph_whole_delta_clear(&merger.first);
    ph_buffer_clear(&merger.first_bytes);
    return db_finish(db, why);
}

static void commit_seal(write_job *self, transaction *batch)
{
    const sealing *task = CONTAINER_OF(self, sealing, write.job);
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
    if (!fleet_write_run(self->fleet, &task->write, why))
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
        sealed = merge_oldest_group(&self->fleet->reader, &task, why) &&
                 (!task.rows || number_and_commit(self, &task, why));
        left = task.rows ? ph_count_less(left, task.rows) : 0;
        free(task.group);
        sealed_delta_clear(&task.delta);
    }
    return sealed;
}
