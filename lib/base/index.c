#include "base/index.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static void place(ph_index *index, ph_slot slot)
{
    uint32_t mask = index->capacity - 1;
    uint32_t at = slot.hash & mask;
    while (index->slots[at].id != PH_NONE)
        at = (at + 1) & mask;
    index->slots[at] = slot;
}

bool ph_index_reserve(ph_index *index, size_t count)
{
    if (count * 2 <= index->capacity)
        return true;
    if (count > UINT32_MAX / 4)
        return false;
    /* A small index grows in larger steps, as each of a fragment's is built and soon freed. */
    ph_index grown = {.capacity = index->capacity < 8192 ? 4 * index->capacity : 0,
                      .count = index->count};
    grown.capacity = grown.capacity ? grown.capacity : 256;
    while (grown.capacity < count * 2)
        grown.capacity *= 2;
    grown.slots = malloc(ph_index_bytes(&grown));
    if (!grown.slots)
        return false;
    memset(grown.slots, 0xff, ph_index_bytes(&grown));
    for (uint32_t i = 0; i < index->capacity; i++) {
        if (index->slots[i].id != PH_NONE)
            place(&grown, index->slots[i]);
    }
    free(index->slots);
    *index = grown;
    return true;
}

bool ph_index_add(ph_index *index, uint32_t hash, uint32_t id)
{
    assert(id != PH_NONE);
    if (!ph_index_reserve(index, (size_t)index->count + 1))
        return false;
    place(index, (ph_slot){hash, id});
    index->count++;
    return true;
}

void ph_index_truncate(ph_index *index, uint32_t count)
{
    /* No search passes an empty slot, so from there on each id can be placed anew in turn. */
    uint32_t empty = 0;
    while (empty < index->capacity && index->slots[empty].id != PH_NONE)
        empty++;
    for (uint32_t i = 1; i < index->capacity; i++) {
        ph_slot *at = &index->slots[(empty + i) & (index->capacity - 1)];
        ph_slot slot = *at;
        at->id = PH_NONE;
        if (slot.id < count)
            place(index, slot);
        else
            index->count -= slot.id != PH_NONE;
    }
}

void ph_index_clear(ph_index *index)
{
    free(index->slots);
    *index = (ph_index){0};
}

uint32_t ph_hash_bytes(const void *data, size_t size)
{
    return (uint32_t)XXH3_64bits(data, size);
}

uint32_t ph_hash_pair(uint64_t a, uint64_t b)
{
    const uint64_t pair[] = {a, b};
    return (uint32_t)XXH3_64bits(pair, sizeof pair);
}
