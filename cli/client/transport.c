#include "cli/client/transport.h"

#include "common/must.h"

#include <stdlib.h>
#include <sys/socket.h>

enum { CANCEL_CHECK_MS = 200, SEND_BUFFER = 1 << 20 };

struct ph_transport {
    const ph_transport_driver *driver;
    void *state;
};

ph_transport *ph_transport_open(const ph_endpoint *endpoint)
{
    ph_transport *transport = must_have(malloc(sizeof *transport));
    transport->driver = endpoint->is_url ? &ph_url_driver : &ph_socket_driver;
    transport->state = transport->driver->open(endpoint);
    return transport;
}

void ph_transport_close(ph_transport *transport)
{
    transport->driver->close(transport->state);
    free(transport);
}

void ph_transport_start(ph_transport *transport, ph_transfer *transfer)
{
    transfer->status = 0;
    transfer->reply.size = transfer->content_type.size = transfer->answer.size = 0;
    transfer->retry_after_seconds = 0;
    transfer->result = PH_TRANSFER_FAILED;
    transfer->cause = "the request was cancelled";
    transport->driver->start(transport->state, transfer);
}

ph_transfer *ph_transport_advance(ph_transport *transport, int wait_ms)
{
    return transport->driver->advance(transport->state, wait_ms);
}

void ph_transfer_run(ph_transfer *transfer, const ph_endpoint *endpoint,
                     const atomic_bool *cancelled)
{
    ph_transport *transport = ph_transport_open(endpoint);
    ph_transport_start(transport, transfer);
    for (bool ended = false; !ended && !(cancelled && *cancelled);)
        ended = ph_transport_advance(transport, CANCEL_CHECK_MS);
    ph_transport_close(transport);
}

void ph_widen_send_buffer(int fd)
{
    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER}, sizeof(int));
}
