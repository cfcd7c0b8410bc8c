#include "daemon/http/clients.h"

#include "daemon/runtime/log.h"

#include <netinet/tcp.h>
#include <stdlib.h>

enum { IDLE_MS = 1000 };

static int descriptor_of(const http_client *self)
{
    return MHD_get_connection_info(self->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

http_client *client_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

/* Some descriptors stay free for health checks, and for telling the others to come again. */
static bool has_free_place(const server_socket *at)
{
    const config *settings = *at->server->settings;
    return at->connections < settings->limits.connections &&
           at->connections < at->most_connections - at->most_connections / 8;
}

static void take_place(http_client *self)
{
    self->has_place = true;
    self->socket->connections++;
    self->socket->server->stats->connections++;
}

static void leave_place(http_client *self)
{
    self->socket->connections -= self->has_place;
    self->socket->server->stats->connections -= self->has_place;
    self->has_place = false;
}

static http_client *new_client(server_socket *at, struct MHD_Connection *connection)
{
    http_client *self = must_have(malloc(sizeof *self));
    *self = (http_client){at, connection, .paced_at = milliseconds_now()};
    LIST_INSERT_HEAD(&at->clients, self, link);
    if (has_free_place(at))
        take_place(self);
    unsigned seconds = (unsigned)((*at->server->settings)->limits.idle_time / 1000);
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, seconds);
    /* Else the kernel takes megabytes at a time, and a steady reader seems to stop in between. */
    const int unsent = SLOW_CLIENT_BYTES / 2;
    if (at->is_tcp)
        setsockopt(descriptor_of(self), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent, sizeof unsent);
    return self;
}

void client_notify(void *socket, struct MHD_Connection *connection, void **context,
                   enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *context = new_client(socket, connection);
        return;
    }
    http_client *self = *context;
    leave_place(self);
    LIST_REMOVE(self, link);
    free(self);
}

void client_restart_pace(http_client *self)
{
    self->paced_at = milliseconds_now();
    self->paced_bytes = 0;
}

void client_note_bytes(http_client *self, size_t moved)
{
    self->paced_bytes += moved;
    if (self->paced_bytes >= SLOW_CLIENT_BYTES)
        client_restart_pace(self);
}

bool client_is_slow(const http_client *self)
{
    bool waits_for_daemon = self->exchange && self->exchange->suspended;
    return !waits_for_daemon && milliseconds_now() - self->paced_at > SLOW_CLIENT_MS;
}

/* libmicrohttpd then finds the connection broken, and closes it. */
static void cut(http_client *self)
{
    shutdown(descriptor_of(self), SHUT_RDWR);
    self->is_cut = true;
    leave_place(self);
}

static void cut_and_log(http_client *self, const char *needed)
{
    const request *req = &self->exchange->req;
    if (log_limit_admits(&self->socket->server->refusals_logged))
        log_at(LEVEL_WARNING, "%s %s: cut off a slow client, as other clients need its %s",
               req->route ? req->route->method : "?", req->route ? req->route->path : "?", needed);
    cut(self);
}

/* The one that has been idle for longest; or else slow for longest; or NULL. */
static http_client *first_to_give_way(const server_socket *at)
{
    http_client *idle = NULL;
    http_client *slow = NULL;
    uint64_t now = milliseconds_now();
    for (http_client *each = LIST_FIRST(&at->clients); each; each = LIST_NEXT(each, link)) {
        http_client **best = each->exchange ? &slow : &idle;
        if (each->has_place && now - each->paced_at > IDLE_MS &&
            (!*best || each->paced_at < (*best)->paced_at) &&
            (!each->exchange || client_is_slow(each)))
            *best = each;
    }
    return idle ? idle : slow;
}

bool client_claim_place(http_client *self)
{
    if (self->has_place || self->is_cut)
        return self->has_place;
    if (!has_free_place(self->socket)) {
        http_client *other = first_to_give_way(self->socket);
        if (!other)
            return false;
        if (other->exchange)
            cut_and_log(other, "connection");
        else
            cut(other);
    }
    take_place(self);
    return true;
}

void clients_cut_slow(server_socket *socket, bool is_short_of_memory)
{
    for (http_client *each = LIST_FIRST(&socket->clients); each; each = LIST_NEXT(each, link)) {
        const exchange *ex = each->exchange;
        if (each->is_cut || !client_is_slow(each))
            continue;
        if (!each->has_place)
            cut(each);
        else if (is_short_of_memory && ex && !ex->tick &&
                 (ex->working ? ex->streaming : ex->hold.is_counted))
            cut_and_log(each, "memory");
    }
}
