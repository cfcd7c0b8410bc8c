/* held_memory.h: what replies keep in memory while they wait for their clients. Any thread may call
 * these. */
#ifndef PROFHUBD_HTTP_HELD_MEMORY_H
#define PROFHUBD_HTTP_HELD_MEMORY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>
#include <uv.h>

typedef struct memory_hold {
    const void *object; /* holds of the same object count once; or NULL */
    uint64_t object_bytes;
    uint64_t own_bytes;
    bool is_counted;
    LIST_ENTRY(memory_hold) link;
} memory_hold;

typedef struct {
    uv_mutex_t lock;
    LIST_HEAD(, memory_hold) holds;
    uint64_t object_bytes;
    uint64_t own_bytes;
    uint64_t limit; /* for each of the two sums */
    bool is_wanted;
} held_memory;

void held_memory_init(held_memory *self, uint64_t limit);
void held_memory_destroy(held_memory *self);

/* Counts the hold if it fits. The first always does. */
bool held_memory_try_add(held_memory *self, memory_hold *hold);

/* For memory that is in use already. */
void held_memory_add(held_memory *self, memory_hold *hold);

/* May be repeated. */
void held_memory_remove(held_memory *self, memory_hold *hold);

/* Says that requests are waiting because a hold did not fit. */
void held_memory_want(held_memory *self);

/* Whether that was said since the last call, or several holds are over the limit. */
bool held_memory_is_short(held_memory *self);

#endif
