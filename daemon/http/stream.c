#include "daemon/http/stream.h"

#include "proto/failure.h"

#include <stdlib.h>

enum { CAPACITY = 256 * 1024 };

stream *stream_new(mailbox *loop, job *wake)
{
    stream *self = must_have(malloc(sizeof *self));
    *self = (stream){.reader_waits = true, .loop = loop, .wake = wake};
    must(uv_mutex_init(&self->lock) == 0 && uv_cond_init(&self->drained) == 0);
    return self;
}

void stream_free(stream *self)
{
    if (!self)
        return;
    ph_buffer_clear(&self->pending);
    uv_cond_destroy(&self->drained);
    uv_mutex_destroy(&self->lock);
    free(self);
}

static void append(stream *self, const void *data, size_t size)
{
    ph_put_bytes(&self->pending, data, size);
    must(!self->pending.failed);
    if (self->reader_waits)
        mailbox_post(self->loop, self->wake);
    self->reader_waits = false;
}

size_t stream_write(stream *self, const void *data, size_t size)
{
    uv_mutex_lock(&self->lock);
    size_t space = self->abandoned ? 0 : CAPACITY - self->pending.size;
    size_t piece = size < space ? size : space;
    if (piece)
        append(self, data, piece);
    uv_mutex_unlock(&self->lock);
    return piece;
}

bool stream_await_space(stream *self, uint64_t milliseconds)
{
    uv_mutex_lock(&self->lock);
    if (self->pending.size == CAPACITY && !self->abandoned)
        (void)uv_cond_timedwait(&self->drained, &self->lock, milliseconds * 1000000);
    bool wanted = !self->abandoned;
    uv_mutex_unlock(&self->lock);
    return wanted;
}

void stream_offer(stream *self, const void *data, size_t size)
{
    uv_mutex_lock(&self->lock);
    if (self->pending.size + size <= CAPACITY)
        append(self, data, size);
    uv_mutex_unlock(&self->lock);
}

size_t stream_read(stream *self, void *out, size_t capacity)
{
    uv_mutex_lock(&self->lock);
    size_t left = self->pending.size - self->taken;
    size_t size = left < capacity ? left : capacity;
    if (size)
        memcpy(out, self->pending.data + self->taken, size);
    self->taken += size;
    if (self->taken == self->pending.size) {
        self->taken = self->pending.size = 0;
        uv_cond_signal(&self->drained);
    }
    self->reader_waits = size == 0;
    uv_mutex_unlock(&self->lock);
    return size;
}

void stream_abandon(stream *self)
{
    uv_mutex_lock(&self->lock);
    self->abandoned = true;
    uv_cond_signal(&self->drained);
    uv_mutex_unlock(&self->lock);
}
