/* server.h: libmicrohttpd, driven by the libuv loop. */
#ifndef PROFHUBD_HTTP_SERVER_H
#define PROFHUBD_HTTP_SERVER_H

#include "daemon/http/request.h"
#include "daemon/paths.h"

#include <microhttpd.h>

typedef struct server {
    service *service;
    listener *listener;
    struct MHD_Daemon *http;
    uv_poll_t readable;
    uv_timer_t timeout;
    uv_idle_t again;
    uv_timer_t second;
    LIST_HEAD(, request) requests;
    bool draining;
} server;

/* After a failure there is nothing to stop. */
bool server_start(server *self, service *daemon, listener *socket, uv_loop_t *loop, failure *why);

/* Takes no more requests, and stops the loop once those that it has are answered. A client gets a
 * few seconds to finish sending, and as long as it keeps reading. */
void server_drain(server *self);

/* After the loop has stopped. The server must outlive the loop's next turn. */
void server_stop(server *self);

#endif
