#include "base/arena.h"

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Chunks start small, for tiny fragments, and stay small enough for malloc to reuse them. */
#ifdef PH_ARENA_WITHOUT_CHUNKS /* for tests that fail each allocation */
enum { MIN_CHUNK = 0, MAX_CHUNK = 1 };
#else
enum { MIN_CHUNK = 8 * 1024, MAX_CHUNK = 96 * 1024 };
#endif

struct ph_arena_chunk {
    struct ph_arena_chunk *next;
    size_t capacity;
    char data[];
};

/* NULL if no chunks of this capacity are kept. */
static struct ph_arena_chunk **kept_in(ph_arena_pool *pool, size_t capacity)
{
    if (pool && capacity == MAX_CHUNK)
        return &pool->chunks;
    return pool && capacity == 2 * PH_HUGE_PAGE ? &pool->huge_chunks : NULL;
}

static struct ph_arena_chunk *new_chunk(ph_arena_pool *pool, size_t capacity)
{
    struct ph_arena_chunk **kept = kept_in(pool, capacity);
    struct ph_arena_chunk *chunk = kept ? *kept : NULL;
    if (chunk)
        *kept = chunk->next;
    else if ((chunk = malloc(sizeof *chunk + capacity)))
        chunk->capacity = capacity;
    return chunk;
}

void *ph_arena_alloc_chunk(ph_arena *arena, size_t size)
{
    assert(size > 0 && size % 8 == 0);
    size_t capacity = arena->bytes + MIN_CHUNK < MAX_CHUNK ? arena->bytes + MIN_CHUNK : MAX_CHUNK;
    bool alone = size > capacity / 4;
    bool huge = !alone && arena->wants_huge_pages && arena->bytes >= PH_HUGE_PAGE / 2;
    if (alone || huge)
        capacity = alone ? size : PH_HUGE_PAGE;

    arena->hit_limit |= arena->limit && arena->bytes + capacity > arena->limit;
    /* A huge page must be aligned. The padding is never touched, and so takes no memory. */
    struct ph_arena_chunk *chunk =
        arena->hit_limit ? NULL : new_chunk(arena->pool, huge ? 2 * capacity : capacity);
    if (!chunk)
        return NULL;
    char *start = chunk->data;
    if (huge) {
        start += -(uintptr_t)start % PH_HUGE_PAGE;
        madvise(start, capacity, MADV_HUGEPAGE);
    }
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->bytes += capacity;
    if (!alone) {
        arena->next = start + size;
        arena->bytes_left = capacity - size;
    }
    return start;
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
    ph_arena_pool *pool = arena->pool;
    for (struct ph_arena_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        struct ph_arena_chunk **kept = kept_in(pool, chunk->capacity);
        if (kept) {
            chunk->next = *kept;
            *kept = chunk;
        } else {
            free(chunk);
        }
    }
    *arena = (ph_arena){.pool = pool};
}

void ph_arena_pool_clear(ph_arena_pool *pool)
{
    ph_arena_clear(&(ph_arena){.chunks = pool->chunks});
    ph_arena_clear(&(ph_arena){.chunks = pool->huge_chunks});
    *pool = (ph_arena_pool){0};
}
