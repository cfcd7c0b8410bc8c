/* transport.h: the state that this folder's files share. It belongs to the loop thread. */
#ifndef PROFHUBD_HTTP_TRANSPORT_H
#define PROFHUBD_HTTP_TRANSPORT_H

#include "daemon/config/settings.h"
#include "daemon/http/app.h"
#include "daemon/http/held_memory.h"
#include "daemon/http/stream.h"
#include "daemon/metrics/stats.h"
#include "daemon/runtime/listener.h"
#include "daemon/runtime/log.h"

#include <microhttpd.h>
#include <sys/queue.h>

/* One connection. */
typedef struct http_client {
    struct server_socket *socket;
    struct MHD_Connection *connection;
    struct exchange *exchange; /* NULL until a request's head has come */
    LIST_ENTRY(http_client) link;
    bool has_place; /* within limits.connections */
    bool is_cut;
    uint64_t paced_at;    /* in milliseconds: when it last kept up, or began to be waited for */
    uint64_t paced_bytes; /* moved since then */
} http_client;

/* Each listening socket needs a libmicrohttpd of its own. */
typedef struct server_socket {
    struct server *server;
    bool is_tcp;
    uint64_t connections; /* limited apart, so that clients on TCP cannot close the Unix socket */
    uint64_t most_connections; /* that there are descriptors for */
    LIST_HEAD(, http_client) clients;
    struct MHD_Daemon *http;
    uv_poll_t readable;
} server_socket;

/* A request with its connection. */
typedef struct exchange {
    request req;
    struct server *server;
    struct MHD_Connection *connection; /* NULL once it is closed */
    http_client *client;               /* likewise */
    LIST_ENTRY(exchange) link;
    uint64_t started;
    bool over_tcp;
    char allowed_methods[32]; /* of the path, if the request has another */

    ph_buffer body;
    uint64_t reserved; /* of the bytes in flight */
    uint64_t discarded;

    stream *stream;  /* or NULL */
    uint64_t waited; /* by request_write(), in nanoseconds */
    memory_hold hold;
    void (*tick)(void *closure); /* while it is followed */
    void *tick_closure;
    job wake;
    job finish;
    unsigned seconds_kept_waiting; /* by the client, during a shutdown */
    bool dispatched;
    bool working;
    bool suspended;
    bool streaming;
} exchange;

static inline const char *exchange_header(const exchange *ex, const char *name)
{
    return MHD_lookup_connection_value(ex->connection, MHD_HEADER_KIND, name);
}

/* Set the first five fields, and zero the rest. */
typedef struct server {
    http_app app;
    const live_config *settings;
    stats *stats;
    listener *listener;
    mailbox *mailbox; /* of the loop */

    uid_t own_user;
    server_socket sockets[2];
    size_t socket_count;
    bool is_on_loopback; /* the TCP listener */
    char *certificate;
    char *key;
    uv_timer_t timeout;
    uv_idle_t again;
    uv_timer_t second;
    LIST_HEAD(, exchange) exchanges;
    uint64_t bytes_by_flow[FLOWS]; /* in flight */
    held_memory held;
    log_limit refusals_logged;
    bool draining;
} server;

#endif
