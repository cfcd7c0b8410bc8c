/* arena.h: many small allocations that are freed together. A zeroed arena is empty. */
#ifndef PH_BASE_ARENA_H
#define PH_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

enum { PH_HUGE_PAGE = 2 << 20 };

/* Chunks that one thread's arenas have given back, for its next ones, which then cause no page
 * faults. A zeroed pool is empty. */
typedef struct {
    struct ph_arena_chunk *chunks;
    struct ph_arena_chunk *huge_chunks;
} ph_arena_pool;

typedef struct {
    struct ph_arena_chunk *chunks;
    char *next;
    size_t bytes_left;
    size_t bytes; /* taken from malloc */
    size_t limit; /* on those; 0 is none */
    bool hit_limit;
    bool wants_huge_pages; /* once it is large; for random access, or with a pool */
    ph_arena_pool *pool;   /* optional */
} ph_arena;

void *ph_arena_alloc_chunk(ph_arena *arena, size_t size);

/* Returns `size` > 0 uninitialised bytes aligned to 8, or NULL. */
static inline void *ph_arena_alloc(ph_arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > arena->bytes_left)
        return ph_arena_alloc_chunk(arena, size);
    void *memory = arena->next;
    arena->next += size;
    arena->bytes_left -= size;
    return memory;
}

/* Takes over the memory of `other`, which is left empty. */
void ph_arena_adopt(ph_arena *arena, ph_arena *other);

/* Frees everything and leaves the arena empty, without a limit. */
void ph_arena_clear(ph_arena *arena);

void ph_arena_pool_clear(ph_arena_pool *pool);

#endif
