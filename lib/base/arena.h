/* arena.h: many small allocations that are freed together. A zeroed arena is empty. */
#ifndef PH_BASE_ARENA_H
#define PH_BASE_ARENA_H

#include <stddef.h>

typedef struct {
    struct ph_arena_chunk *chunks;
    char *next;
    size_t room;
    size_t bytes; /* taken from malloc */
} ph_arena;

void *ph_arena_alloc_chunk(ph_arena *arena, size_t size);

/* Returns `size` > 0 uninitialised bytes aligned to 8, or NULL. */
static inline void *ph_arena_alloc(ph_arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > arena->room)
        return ph_arena_alloc_chunk(arena, size);
    void *memory = arena->next;
    arena->next += size;
    arena->room -= size;
    return memory;
}

/* Frees everything and leaves the arena empty. */
void ph_arena_clear(ph_arena *arena);

#endif
