/* transport.h: running transfers to one daemon, several at once, on connections that are kept.
 * A transport belongs to one thread. */
#ifndef PH_CLI_CLIENT_TRANSPORT_H
#define PH_CLI_CLIENT_TRANSPORT_H

#include "cli/client/endpoint.h"

#include <stdatomic.h>

enum { PH_MAX_TRANSFERS = 512 };

typedef struct ph_transport ph_transport;

/* The endpoint must outlast the transport. Closing drops the transfers that have not ended. */
ph_transport *ph_transport_open(const ph_endpoint *endpoint);
void ph_transport_close(ph_transport *transport);

/* Forgets any earlier reply. The request must stay as it is until the transfer has ended. */
void ph_transport_start(ph_transport *transport, ph_transfer *transfer);

/* Sends and receives a little, after waiting up to `wait_ms` until that is possible. Returns a
 * transfer that has ended, or NULL. */
ph_transfer *ph_transport_advance(ph_transport *transport, int wait_ms);

/* Runs one transfer to its end, or until another thread sets *cancelled, which may be NULL. */
void ph_transfer_run(ph_transfer *transfer, const ph_endpoint *endpoint,
                     const atomic_bool *cancelled);

/* The two kinds of transport. */
typedef struct {
    void *(*open)(const ph_endpoint *endpoint);
    void (*close)(void *state);
    void (*start)(void *state, ph_transfer *transfer);
    ph_transfer *(*advance)(void *state, int wait_ms);
} ph_transport_driver;

extern const ph_transport_driver ph_socket_driver;
extern const ph_transport_driver ph_url_driver;

/* The more of a body a socket takes at once, the less often the two ends wake each other. */
void ph_widen_send_buffer(int fd);

#endif
