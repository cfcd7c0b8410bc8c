/* index.h: a hash index over items that live in an array elsewhere. A zeroed index is empty. */
#ifndef PH_BASE_INDEX_H
#define PH_BASE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The id of no item. */
#define PH_NONE UINT32_MAX

typedef struct {
    uint32_t hash;
    uint32_t id;
} ph_slot;

typedef struct {
    ph_slot *slots;
    uint32_t capacity; /* 0 or a power of two, at least twice the count */
    uint32_t count;
} ph_index;

/* A search for one hash; start it as {.hash = hash}. */
typedef struct {
    uint32_t hash;
    uint32_t step;
} ph_index_search;

/* Returns the next id filed under the search's hash, for the caller to compare, or PH_NONE. */
static inline uint32_t ph_index_next(const ph_index *index, ph_index_search *search)
{
    if (!index->count)
        return PH_NONE;
    for (;;) {
        ph_slot slot = index->slots[(search->hash + search->step++) & (index->capacity - 1)];
        if (slot.id == PH_NONE || slot.hash == search->hash)
            return slot.id;
    }
}

/* Where a search for the hash starts, for prefetching. The index must not be empty. */
static inline const ph_slot *ph_index_home(const ph_index *index, uint32_t hash)
{
    return &index->slots[hash & (index->capacity - 1)];
}

/* Both are false when out of memory. */
bool ph_index_reserve(ph_index *index, size_t count);
bool ph_index_add(ph_index *index, uint32_t hash, uint32_t id);

/* ph_index_add() after a search that has found no more, and so has ended at the slot to fill. */
static inline bool ph_index_add_missing(ph_index *index, ph_index_search search, uint32_t id)
{
    if (!search.step || index->count >= index->capacity / 2)
        return ph_index_add(index, search.hash, id);
    index->slots[(search.hash + search.step - 1) & (index->capacity - 1)] =
        (ph_slot){search.hash, id};
    index->count++;
    return true;
}

/* Removes the ids from `count` up, without allocating. */
void ph_index_truncate(ph_index *index, uint32_t count);

void ph_index_clear(ph_index *index);

static inline size_t ph_index_bytes(const ph_index *index)
{
    return index->capacity * sizeof(ph_slot);
}

uint32_t ph_hash_bytes(const void *data, size_t size);
uint32_t ph_hash_pair(uint64_t a, uint64_t b);

#endif
