#include "daemon/store/batch.h"

#include "common/cores.h"
#include "daemon/runtime/meter.h"
#include "daemon/runtime/queue.h"
#include "model/shard.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

enum { BYTES_WORTH_A_THREAD = 256 * 1024, MAX_THREADS = 4, RUNS_FOR_A_THREAD = 32 };

/* The pieces in order of context. Threads take them in runs, as what a piece costs is not known. */
typedef struct {
    const record_piece *pieces;
    const uint32_t *order;
    size_t count;
    size_t run_length;
    _Atomic size_t taken;
} round_of_pieces;

typedef struct {
    round_of_pieces *round;
    ph_profile *profile;
    uv_thread_t thread;
    ph_status status;
    bool has_thread;
} share;

static const record_piece *piece_at(const round_of_pieces *round, size_t position)
{
    return &round->pieces[round->order[position]];
}

/* The first position from there on where a context starts. */
static size_t next_boundary(const round_of_pieces *round, size_t at)
{
    while (at && at < round->count &&
           piece_at(round, at)->context == piece_at(round, at - 1)->context)
        at++;
    return MIN(at, round->count);
}

static ph_status merge_run(const round_of_pieces *round, ph_profile *profile, size_t at, size_t end)
{
    enum { LEAD = 4 };
    ph_status status = PH_OK;
    for (; at < end && status == PH_OK; at++) {
        if (end - at > 2 * LEAD) {
            const record_piece *soon = piece_at(round, at + LEAD);
            __builtin_prefetch(piece_at(round, at + 2 * LEAD));
            __builtin_prefetch(soon->variants);
            __builtin_prefetch(soon->variants + soon->size);
            __builtin_prefetch(profile->contexts.items[soon->context].record);
        }
        const record_piece *next = piece_at(round, at);
        status = ph_merge_variants(profile, next->context, next->names,
                                   ph_cursor_over(next->variants, next->size));
    }
    return status;
}

static void merge_share(void *argument)
{
    share *self = argument;
    round_of_pieces *round = self->round;
    while (self->status == PH_OK) {
        size_t first = atomic_fetch_add(&round->taken, round->run_length);
        if (first >= round->count)
            return;
        self->status = merge_run(round, self->profile, next_boundary(round, first),
                                 next_boundary(round, first + round->run_length));
    }
}

/* A counting sort. Returns the pieces' indexes, to free(), or NULL. */
static uint32_t *order_by_context(const record_batch *self)
{
    const record_piece *pieces = self->pieces.items;
    size_t contexts = self->profile->contexts.count;
    uint32_t *order = calloc(self->pieces.count, sizeof *order);
    uint32_t *starts = calloc(contexts + 1, sizeof *starts);
    if (order && starts) {
        for (size_t i = 0; i < self->pieces.count; i++)
            starts[pieces[i].context + 1]++;
        for (size_t context = 0; context < contexts; context++)
            starts[context + 1] += starts[context];
        for (uint32_t i = 0; i < self->pieces.count; i++)
            order[starts[pieces[i].context]++] = i;
    } else {
        free(order);
        order = NULL;
    }
    free(starts);
    return order;
}

static size_t threads_for(size_t bytes)
{
    size_t threads = bytes / BYTES_WORTH_A_THREAD;
    if (threads <= 1)
        return 1;
    size_t cores = ph_core_count();
    threads = threads < cores ? threads : cores;
    return threads < MAX_THREADS ? threads : MAX_THREADS;
}

static ph_status merge_in_order(const record_batch *self, const uint32_t *order)
{
    ph_profile *profile = self->profile;
    size_t count = threads_for(self->copies.size);
    size_t runs = count == 1 ? 1 : count * RUNS_FOR_A_THREAD;
    round_of_pieces round = {self->pieces.items, order, self->pieces.count,
                             .run_length = self->pieces.count / runs + 1};
    share shares[MAX_THREADS];
    for (size_t i = 0; i < MAX_THREADS; i++)
        shares[i] = (share){&round, .status = PH_OK};
    size_t started = 1;
    for (; started < count && (shares[started].profile = ph_shard_new(profile)); started++) {
        share *next = &shares[started];
        next->has_thread = try_to_start_thread(&next->thread, merge_share, next);
    }
    shares[0].profile = profile;
    merge_share(&shares[0]);

    ph_status status = started == count ? shares[0].status : PH_ENOMEM;
    for (size_t i = 1; i < started; i++) {
        if (shares[i].has_thread) {
            uv_thread_join(&shares[i].thread);
            meter_count(shares[i].profile->arena.bytes, 0);
        }
        ph_shard_rejoin(profile, shares[i].profile);
        status = status == PH_OK ? shares[i].status : status;
    }
    return status;
}

static void announce(const record_batch *self)
{
    uint32_t contexts[1024];
    size_t count = 0;
    for (size_t i = 0; i < self->pieces.count; i++) {
        contexts[count++] = self->pieces.items[i].context;
        if (count == PH_LENGTH(contexts) || i + 1 == self->pieces.count) {
            ph_profile_announce_merge(self->profile, contexts, count);
            count = 0;
        }
    }
}

static ph_status merge_pieces(record_batch *self)
{
    ph_status status = PH_OK;
    if (self->profile->watcher.before_merge)
        announce(self);
    if (self->pieces.count) {
        uint32_t *order = order_by_context(self);
        status = order ? METERED(merge_in_order(self, order)) : PH_ENOMEM;
        free(order);
    }
    self->pieces.count = 0;
    self->copies.size = 0;
    return status;
}

enum { ALIGNMENT = 8 };

/* Merges what the batch has, unless so many more bytes of copies fit. */
static ph_status make_room(record_batch *self, size_t bytes)
{
    enum { FIRST_BYTES = 32 << 10, GROWTH = 16, USUAL_BYTES = 7 << 20 };
    ph_buffer *copies = &self->copies;
    if (copies->size + self->pieces.count * sizeof(record_piece) + bytes <= copies->capacity)
        return PH_OK;
    ph_status status = merge_pieces(self);
    /* Each round fetches much of the profile from memory, so a larger one is worth longer rounds.
     */
    size_t most = MAX(USUAL_BYTES, self->profile->arena.bytes / 4);
    size_t wanted = MAX(MAX(bytes, FIRST_BYTES), MIN(copies->capacity * GROWTH, most));
    if (status != PH_OK || (bytes <= copies->capacity && wanted < 2 * copies->capacity))
        return status;
    ph_buffer_clear(copies);
    return ph_buffer_reserve(copies, wanted) ? PH_OK : PH_ENOMEM;
}

/* Takes up to ALIGNMENT bytes more than the size. */
static void *keep(record_batch *self, const void *data, size_t size)
{
    void *copy = self->copies.data + self->copies.size;
    self->copies.size += roundup(size, (size_t)ALIGNMENT);
    return size ? memcpy(copy, data, size) : copy;
}

ph_status batch_add_record(record_batch *self, uint64_t stored_context, ph_cursor variants)
{
    uint32_t context = ph_id_in(&self->map->contexts, stored_context);
    if (context == PH_NONE)
        return PH_EFORMAT;
    if (context == PH_SKIPPED)
        return PH_OK;
    size_t size = ph_cursor_left(&variants);
    ph_status status = make_room(self, size + ALIGNMENT);
    if (status != PH_OK)
        return status;
    record_piece record = {keep(self, variants.at, size), &self->map->names, (uint32_t)size,
                           context};
    return PH_PUSH(&self->pieces, record) ? PH_OK : PH_ENOMEM;
}

ph_status batch_add_delta(record_batch *self, ph_cursor ids, ph_cursor samples,
                          uint32_t first_context)
{
    size_t size = ph_cursor_left(&samples);
    ph_status status = ph_read_delta_ids(ids, size, &self->names, &self->records);
    size_t names_size = self->names.count * sizeof(uint32_t);
    if (status == PH_OK)
        status = make_room(self, names_size + sizeof(ph_id_list) + size + 3 * ALIGNMENT);
    if (status != PH_OK)
        return status;
    /* A name that no sample uses may have been deleted. */
    for (size_t i = 0; i < self->names.count; i++)
        self->names.items[i] = ph_id_in(&self->map->names, self->names.items[i]);
    ph_id_list copied = {keep(self, self->names.items, names_size), self->names.count,
                         self->names.count};
    const ph_id_list *names = keep(self, &copied, sizeof copied);
    const uint8_t *at = keep(self, samples.at, size);
    for (size_t i = 0; i < self->records.count; i++) {
        ph_delta_record record = self->records.items[i];
        uint32_t context = ph_id_in(&self->map->contexts, record.context);
        if (context == PH_NONE)
            return PH_EFORMAT;
        if (record.context >= first_context && context != PH_SKIPPED &&
            !PH_PUSH(&self->pieces, (record_piece){at, names, record.size, context}))
            return PH_ENOMEM;
        at += record.size;
    }
    return PH_OK;
}

ph_status batch_finish(record_batch *self)
{
    ph_status status = merge_pieces(self);
    ph_buffer_clear(&self->copies);
    free(self->pieces.items);
    free(self->names.items);
    free(self->records.items);
    return status;
}
