/* server.h: libmicrohttpd, driven by the libuv loop. */
#ifndef PROFHUBD_HTTP_SERVER_H
#define PROFHUBD_HTTP_SERVER_H

#include "daemon/http/request.h"
#include "daemon/http/upload.h"
#include "daemon/runtime/listener.h"

#include <microhttpd.h>

/* Each listening socket needs a libmicrohttpd of its own. */
typedef struct {
    struct server *server;
    bool is_tcp;
    uint64_t connections; /* limited apart, so that strangers on TCP cannot close the socket */
    struct MHD_Daemon *http;
    uv_poll_t readable;
} endpoint;

typedef struct server {
    service *service;
    listener *listener;
    endpoint endpoints[2];
    size_t endpoint_count;
    bool is_on_loopback; /* the TCP listener */
    char *certificate;
    char *key;
    uv_timer_t timeout;
    uv_idle_t again;
    uv_timer_t second;
    LIST_HEAD(, request) requests;
    upload_shares shares;
    log_limit refusals_logged;
    bool draining;
} server;

/* Stop the server whatever this returns. */
bool server_start(server *self, service *daemon, listener *socket, uv_loop_t *loop, failure *why);

/* Whether the connection came when there were too many, and is only there to be told so. */
bool server_is_excess(struct MHD_Connection *connection);

/* Takes no more requests, and stops the loop once those that it has are answered. A client gets a
 * few seconds to finish sending, and as long as it keeps reading. */
void server_drain(server *self);

/* After the loop has stopped. The server must outlive the loop's next turn. */
void server_stop(server *self);

#endif
