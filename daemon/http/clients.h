/* clients.h: the connections, and which of them gives way to others. For the loop thread.
 *
 * Being slow costs a client nothing until another needs its connection or its memory. */
#ifndef PROFHUBD_HTTP_CLIENTS_H
#define PROFHUBD_HTTP_CLIENTS_H

#include "daemon/http/transport.h"

/* libmicrohttpd's notice of a connection to a server_socket. */
void client_notify(void *socket, struct MHD_Connection *connection, void **context,
                   enum MHD_ConnectionNotificationCode event);

http_client *client_of(struct MHD_Connection *connection);

/* Gives it a place within limits.connections, if need be that of an idle or slow client. */
bool client_claim_place(http_client *self);

/* From now on, the daemon waits for the client. */
void client_restart_pace(http_client *self);

void client_note_bytes(http_client *self, size_t moved);
bool client_is_slow(const http_client *self);

/* Call once a second. Closes the slow clients that have no place, and with `is_short_of_memory`
 * those whose replies hold memory. */
void clients_cut_slow(server_socket *socket, bool is_short_of_memory);

#endif
