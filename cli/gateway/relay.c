/* The daemon is read only when the browser wants more, so a reply of any size takes little memory.
 */
#include "cli/gateway/relay.h"

#include "cli/client/transport.h"
#include "common/memory.h"

#include <stdlib.h>

enum { POLL_MILLISECONDS = 200, BLOCK_SIZE = 64 * 1024 };

typedef struct {
    ph_transport *transport;
    ph_transfer transfer;
    const atomic_bool *stopping;
    size_t sent; /* of the bytes in transfer.reply */
    bool ended;
} relay;

static void await_bytes(relay *self)
{
    while (!self->transfer.reply.size && !self->ended)
        self->ended = *self->stopping || ph_transport_advance(self->transport, POLL_MILLISECONDS);
}

static ssize_t read_body(void *closure, uint64_t position, char *out, size_t capacity)
{
    (void)position;
    relay *self = closure;
    if (self->sent == self->transfer.reply.size)
        self->sent = self->transfer.reply.size = 0;
    await_bytes(self);
    size_t left = self->transfer.reply.size - self->sent;
    if (!left)
        return self->transfer.result == PH_TRANSFER_COMPLETE ? MHD_CONTENT_READER_END_OF_STREAM
                                                             : MHD_CONTENT_READER_END_WITH_ERROR;
    size_t size = left < capacity ? left : capacity;
    memcpy(out, self->transfer.reply.data + self->sent, size);
    self->sent += size;
    return (ssize_t)size;
}

static void free_relay(void *closure)
{
    relay *self = closure;
    ph_transport_close(self->transport);
    ph_transfer_clear(&self->transfer);
    free(self);
}

static void copy_header(struct MHD_Response *response, const char *name, ph_buffer *value)
{
    if (value->size)
        MHD_add_response_header(response, name, ph_buffer_text(value));
}

struct MHD_Response *ph_relay(const ph_endpoint *daemon, const char *target,
                              const atomic_bool *stopping, unsigned *status, char **why)
{
    relay *self = must_have(calloc(1, sizeof *self));
    self->stopping = stopping;
    self->transfer.method = "GET";
    ph_put_string(&self->transfer.target, target);
    self->transport = ph_transport_open(daemon);
    ph_transport_start(self->transport, &self->transfer);

    await_bytes(self);
    if (!self->transfer.reply.size && self->transfer.result != PH_TRANSFER_COMPLETE) {
        *why = ph_endpoint_failure(daemon, &self->transfer);
        free_relay(self);
        return NULL;
    }
    *status = (unsigned)self->transfer.status;
    struct MHD_Response *response = must_have(MHD_create_response_from_callback(
        MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_body, self, free_relay));
    copy_header(response, "Content-Type", &self->transfer.content_type);
    copy_header(response, "Profhub-Answer", &self->transfer.answer);
    return response;
}
