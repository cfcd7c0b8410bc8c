/* stream.h: a reply's body on its way from any thread to the loop, through a small buffer. */
#ifndef PROFHUBD_HTTP_STREAM_H
#define PROFHUBD_HTTP_STREAM_H

#include "base/bytes.h"
#include "daemon/runtime/queue.h"

typedef struct {
    uv_mutex_t lock;
    uv_cond_t drained;
    ph_buffer pending;
    size_t taken;
    bool abandoned;
    bool reader_waits;
    mailbox *loop;
    job *wake; /* posted when bytes come for a reader that waits */
} stream;

/* The reader starts out waiting. */
stream *stream_new(mailbox *loop, job *wake);
void stream_free(stream *self);

/* Returns how many bytes fitted into the buffer. */
size_t stream_write(stream *self, const void *data, size_t size);

/* Waits up to that long for the reader to empty the buffer. False once the stream is abandoned. */
bool stream_await_space(stream *self, uint64_t milliseconds);

/* For the loop thread, which must not block: drops the bytes if the reader is far behind. */
void stream_offer(stream *self, const void *data, size_t size);

/* Returns the bytes copied. After 0, the reader waits. */
size_t stream_read(stream *self, void *out, size_t capacity);

/* Says that nobody will read on. */
void stream_abandon(stream *self);

#endif
