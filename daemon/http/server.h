/* server.h: libmicrohttpd, driven by the libuv loop. */
#ifndef PROFHUBD_HTTP_SERVER_H
#define PROFHUBD_HTTP_SERVER_H

#include "daemon/http/transport.h"

/* Stop the server whatever this returns. */
bool server_start(server *self, uv_loop_t *loop, failure *why);

/* Takes no more requests, and stops the loop once those that it has are answered. A client gets a
 * few seconds to finish sending, and as long as it keeps reading. */
void server_drain(server *self);

/* After the loop has stopped. The server must outlive the loop's next turn. */
void server_stop(server *self);

#endif
