#include "base/arena.h"

#include <assert.h>
#include <stdlib.h>

/* Chunks start small, for tiny fragments, and stay small enough for malloc to reuse them. */
#ifdef PH_ARENA_WITHOUT_CHUNKS /* for tests that fail each allocation */
enum { MIN_CHUNK = 0, MAX_CHUNK = 1 };
#else
enum { MIN_CHUNK = 8 * 1024, MAX_CHUNK = 96 * 1024 };
#endif

struct ph_arena_chunk {
    struct ph_arena_chunk *next;
    char data[];
};

void *ph_arena_alloc_chunk(ph_arena *arena, size_t size)
{
    assert(size > 0 && size % 8 == 0);
    size_t capacity = arena->bytes + MIN_CHUNK < MAX_CHUNK ? arena->bytes + MIN_CHUNK : MAX_CHUNK;
    bool alone = size > capacity / 4;
    if (alone)
        capacity = size;

    arena->hit_limit |= arena->limit && arena->bytes + capacity > arena->limit;
    struct ph_arena_chunk *chunk = arena->hit_limit ? NULL : malloc(sizeof *chunk + capacity);
    if (!chunk)
        return NULL;
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->bytes += capacity;
    if (!alone) {
        arena->next = chunk->data + size;
        arena->bytes_left = capacity - size;
    }
    return chunk->data;
}

void ph_arena_adopt(ph_arena *arena, ph_arena *other)
{
    struct ph_arena_chunk **end = &other->chunks;
    while (*end)
        end = &(*end)->next;
    *end = arena->chunks;
    arena->chunks = other->chunks;
    arena->bytes += other->bytes;
    *other = (ph_arena){0};
}

void ph_arena_clear(ph_arena *arena)
{
    while (arena->chunks) {
        struct ph_arena_chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
    *arena = (ph_arena){0};
}
