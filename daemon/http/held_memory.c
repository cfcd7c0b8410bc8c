#include "daemon/http/held_memory.h"

#include "proto/failure.h"

#include <assert.h>

void held_memory_init(held_memory *self, uint64_t limit)
{
    *self = (held_memory){.limit = limit};
    must(uv_mutex_init(&self->lock) == 0);
}

void held_memory_destroy(held_memory *self)
{
    assert(LIST_EMPTY(&self->holds));
    uv_mutex_destroy(&self->lock);
}

/* 0 if another hold has the object. All its holds then agree on its size, which may have changed.
 */
static uint64_t unshared_bytes(const held_memory *self, memory_hold *hold)
{
    for (memory_hold *other = LIST_FIRST(&self->holds); other; other = LIST_NEXT(other, link)) {
        if (other->object == hold->object) {
            hold->object_bytes = other->object_bytes;
            return 0;
        }
    }
    return hold->object_bytes;
}

static bool add(held_memory *self, memory_hold *hold, bool must_fit)
{
    assert(!hold->is_counted);
    uv_mutex_lock(&self->lock);
    uint64_t more = unshared_bytes(self, hold);
    bool object_fits = !more || !self->object_bytes || self->object_bytes + more <= self->limit;
    bool own_fits = !self->own_bytes || self->own_bytes + hold->own_bytes <= self->limit;
    hold->is_counted = !must_fit || (object_fits && own_fits);
    if (hold->is_counted) {
        LIST_INSERT_HEAD(&self->holds, hold, link);
        self->object_bytes += more;
        self->own_bytes += hold->own_bytes;
    }
    uv_mutex_unlock(&self->lock);
    return hold->is_counted;
}

bool held_memory_try_add(held_memory *self, memory_hold *hold)
{
    return add(self, hold, true);
}

void held_memory_add(held_memory *self, memory_hold *hold)
{
    add(self, hold, false);
}

void held_memory_remove(held_memory *self, memory_hold *hold)
{
    if (!hold->is_counted)
        return;
    uv_mutex_lock(&self->lock);
    LIST_REMOVE(hold, link);
    self->object_bytes -= unshared_bytes(self, hold);
    self->own_bytes -= hold->own_bytes;
    hold->is_counted = false;
    uv_mutex_unlock(&self->lock);
}

void held_memory_want(held_memory *self)
{
    uv_mutex_lock(&self->lock);
    self->is_wanted = true;
    uv_mutex_unlock(&self->lock);
}

bool held_memory_is_short(held_memory *self)
{
    uv_mutex_lock(&self->lock);
    bool is_short = self->is_wanted;
    for (memory_hold *hold = LIST_FIRST(&self->holds); hold; hold = LIST_NEXT(hold, link))
        is_short |= self->object_bytes > self->limit && hold->object_bytes &&
                    hold->object_bytes < self->object_bytes;
    self->is_wanted = false;
    uv_mutex_unlock(&self->lock);
    return is_short;
}
