#include "daemon/store/batch.h"

#include "common/cores.h"
#include "daemon/runtime/meter.h"
#include "daemon/runtime/queue.h"
#include "model/shard.h"

#include <stdlib.h>

enum { MIN_BATCH_BYTES = 8 * 1024 * 1024, BYTES_WORTH_A_THREAD = 256 * 1024, MAX_THREADS = 4 };

typedef struct {
    ph_profile *profile;
    const record_piece *pieces;
    const uint32_t *order;
    size_t count;
    uv_thread_t thread;
    ph_status status;
    bool has_thread;
} share;

static void merge_share(void *argument)
{
    enum { LEAD = 4 };
    share *self = argument;
    ph_status status = PH_OK;
    for (size_t i = 0; i < self->count && status == PH_OK; i++) {
        if (self->count - i > 2 * LEAD) {
            const record_piece *soon = &self->pieces[self->order[i + LEAD]];
            __builtin_prefetch(&self->pieces[self->order[i + 2 * LEAD]]);
            __builtin_prefetch(soon->variants);
            __builtin_prefetch(soon->variants + soon->size);
            __builtin_prefetch(self->profile->contexts.items[soon->context].record);
        }
        const record_piece *next = &self->pieces[self->order[i]];
        status = ph_merge_variants(self->profile, next->context, next->names,
                                   ph_cursor_over(next->variants, next->size));
    }
    self->status = status;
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

/* Deals the pieces out in runs of whole contexts, to even out the work. Returns the count. */
static size_t deal(const record_batch *self, const uint32_t *order, share *shares)
{
    const record_piece *pieces = self->pieces.items;
    size_t bytes = 0;
    for (size_t i = 0; i < self->pieces.count; i++)
        bytes += pieces[i].size;
    size_t threads = threads_for(bytes);

    size_t at = 0;
    size_t dealt = 0;
    for (size_t i = 0; i < threads; i++) {
        size_t first = at;
        while (at < self->pieces.count &&
               (i + 1 == threads || dealt < bytes / threads * (i + 1) ||
                pieces[order[at]].context == pieces[order[at - 1]].context))
            dealt += pieces[order[at++]].size;
        shares[i] = (share){.pieces = pieces, .order = order + first, .count = at - first};
    }
    return threads;
}

static ph_status merge_shares(ph_profile *profile, share *shares, size_t count)
{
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
        } else {
            merge_share(&shares[i]);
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
        share shares[MAX_THREADS] = {0};
        status = order ? METERED(merge_shares(self->profile, shares, deal(self, order, shares)))
                       : PH_ENOMEM;
        free(order);
    }
    self->pieces.count = 0;
    ph_arena_clear(&self->copies);
    return status;
}

static ph_status merge_if_full(record_batch *self)
{
    /* Each round fetches much of the profile from memory, so a larger one is worth longer rounds.
     */
    size_t most = ph_count_max(MIN_BATCH_BYTES, self->profile->arena.bytes / 4);
    bool full = self->copies.bytes + self->pieces.count * sizeof(record_piece) >= most;
    return full ? merge_pieces(self) : PH_OK;
}

static void *keep(record_batch *self, const void *data, size_t size)
{
    void *copy = ph_arena_alloc(&self->copies, size + 1);
    return copy && size ? memcpy(copy, data, size) : copy;
}

ph_status batch_add_record(record_batch *self, uint64_t stored_context, ph_cursor variants)
{
    uint32_t context = ph_id_in(&self->map->contexts, stored_context);
    if (context == PH_NONE)
        return PH_EFORMAT;
    if (context == PH_SKIPPED)
        return PH_OK;
    size_t size = ph_cursor_left(&variants);
    record_piece record = {keep(self, variants.at, size), &self->map->names, (uint32_t)size,
                           context};
    return record.variants && PH_PUSH(&self->pieces, record) ? merge_if_full(self) : PH_ENOMEM;
}

ph_status batch_add_delta(record_batch *self, ph_cursor ids, ph_cursor samples,
                          uint32_t first_context)
{
    size_t size = ph_cursor_left(&samples);
    ph_status status = ph_read_delta_ids(ids, size, &self->names, &self->records);
    if (status != PH_OK)
        return status;
    /* A name that no sample uses may have been deleted. */
    for (size_t i = 0; i < self->names.count; i++)
        self->names.items[i] = ph_id_in(&self->map->names, self->names.items[i]);
    ph_id_list copied = {keep(self, self->names.items, self->names.count * sizeof(uint32_t)),
                         self->names.count, self->names.count};
    const ph_id_list *names = keep(self, &copied, sizeof copied);
    const uint8_t *at = keep(self, samples.at, size);
    if (!copied.items || !names || !at)
        return PH_ENOMEM;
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
    return merge_if_full(self);
}

ph_status batch_finish(record_batch *self)
{
    ph_status status = merge_pieces(self);
    free(self->pieces.items);
    free(self->names.items);
    free(self->records.items);
    return status;
}
