#include "daemon/http/server.h"

#include "base/count.h"
#include "daemon/http/clients.h"
#include "daemon/http/exchange.h"
#include "daemon/runtime/log.h"
#include "daemon/runtime/tcp.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* Descriptors for the store and the like. */
    SPARE_FILES = 128,
    /* Holds the request's head, and sets how much of a body is read at a time. It is wiped for
     * every request, so more would slow small ones. */
    CONNECTION_MEMORY = 64 * 1024
};

static bool is_drained(const server *self)
{
    for (const exchange *ex = LIST_FIRST(&self->exchanges); ex; ex = LIST_NEXT(ex, link)) {
        if (!exchange_is_out_of_time(ex) || ex->working || ex->suspended)
            return false;
    }
    return self->draining;
}

static void pump(void *closure);

static void on_readable(uv_poll_t *handle, int status, int events)
{
    (void)status;
    (void)events;
    pump(handle->data);
}

static void on_timeout(uv_timer_t *handle)
{
    pump(handle->data);
}

static void on_idle(uv_idle_t *handle)
{
    pump(handle->data);
}

/* Must follow every resumption and every event, or requests hang. */
static void pump(void *closure)
{
    server *self = closure;
    MHD_UNSIGNED_LONG_LONG milliseconds = 0;
    bool timed = false;
    for (size_t i = 0; i < self->socket_count; i++) {
        MHD_UNSIGNED_LONG_LONG next = 0;
        MHD_run(self->sockets[i].http);
        if (MHD_get_timeout(self->sockets[i].http, &next) == MHD_YES) {
            milliseconds = timed && milliseconds < next ? milliseconds : next;
            timed = true;
        }
    }
    /* A timer of 0 would run again before the loop polls. */
    if (timed && milliseconds == 0) {
        uv_idle_start(&self->again, on_idle);
    } else {
        uv_idle_stop(&self->again);
        if (timed)
            uv_timer_start(&self->timeout, on_timeout, milliseconds, 0);
    }
    if (is_drained(self))
        uv_stop(self->timeout.loop);
}

/* libmicrohttpd does not watch a suspended connection. */
static bool has_hung_up(const exchange *ex)
{
    if (!ex->connection)
        return true;
    struct pollfd peer = {
        MHD_get_connection_info(ex->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        .events = ex->over_tcp ? POLLRDHUP : 0};
    return poll(&peer, 1, 0) > 0;
}

static void on_second(uv_timer_t *handle)
{
    server *self = handle->data;
    const http_app *app = &self->app;
    for (exchange *ex = LIST_FIRST(&self->exchanges); ex; ex = LIST_NEXT(ex, link)) {
        exchange_tick(ex);
        if (app->abandon && ex->working && !ex->streaming && has_hung_up(ex))
            app->abandon(&ex->req);
        ex->seconds_kept_waiting += self->draining && !ex->suspended;
        if (ex->stream && exchange_is_out_of_time(ex))
            stream_abandon(ex->stream);
    }
    bool is_short_of_memory = held_memory_is_short(&self->held) ||
                              (app->is_short_of_memory && app->is_short_of_memory(app->closure));
    for (size_t i = 0; i < self->socket_count; i++)
        clients_cut_slow(&self->sockets[i], is_short_of_memory);
    log_limit_tick(&self->refusals_logged, "refusals");
    pump(self);
}

static uint64_t most_connections(void)
{
    enum { CEILING = 1 << 20 };
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    uint64_t most = ph_count_less(files.rlim_cur < CEILING ? files.rlim_cur : CEILING, SPARE_FILES);
    return ph_count_max(most / 2, 8);
}

static bool add_socket(server *self, int socket, bool is_tcp, uv_loop_t *loop)
{
    server_socket *at = &self->sockets[self->socket_count];
    *at = (server_socket){.server = self, .is_tcp = is_tcp, .most_connections = most_connections()};
    bool with_tls = is_tcp && self->key;
    const struct MHD_OptionItem tls[] = {
        {with_tls ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, self->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, self->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL}};
    unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (with_tls ? MHD_USE_TLS : 0U);
    unsigned idle_seconds = (unsigned)((*self->settings)->limits.idle_time / 1000);
    /* clang-format off */
    at->http = MHD_start_daemon(flags, 0, NULL, NULL, exchange_step, at,
                                MHD_OPTION_NOTIFY_COMPLETED, exchange_closed, self,
                                MHD_OPTION_NOTIFY_CONNECTION, client_notify, at,
                                MHD_OPTION_LISTEN_SOCKET, socket,
                                MHD_OPTION_CONNECTION_LIMIT, (unsigned)at->most_connections,
                                MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
                                MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
                                MHD_OPTION_ARRAY, tls,
                                MHD_OPTION_END);
    /* clang-format on */
    if (!at->http)
        return false;
    self->socket_count++;
    int events = MHD_get_daemon_info(at->http, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    must(uv_poll_init(loop, &at->readable, events) == 0);
    at->readable.data = self;
    uv_poll_start(&at->readable, UV_READABLE, on_readable);
    return true;
}

static bool add_tcp(server *self, const config *settings, uv_loop_t *loop, failure *why)
{
    if (settings->tcp.key && (!(self->key = tcp_read_pem(settings->tcp.key, why)) ||
                              !(self->certificate = tcp_read_pem(settings->tcp.certificate, why))))
        return false;
    tcp_address at;
    self->is_on_loopback = tcp_address_parse(settings->tcp.listen, &at) && at.is_loopback;
    int socket = tcp_listen(settings->tcp.listen, self->key, why);
    if (socket >= 0 && !settings->tcp.tokens.count)
        log_at(LEVEL_WARNING, "without tcp.tokens, nothing can be pushed or asked there");
    return socket >= 0 &&
           (add_socket(self, socket, true, loop) ||
            fail(why, FAIL_INTERNAL, "cannot serve on %s%s", settings->tcp.listen,
                 self->key ? ": do tcp.certificate and tcp.key belong together?" : ""));
}

bool server_start(server *self, uv_loop_t *loop, failure *why)
{
    const config *settings = *self->settings;
    const listener *socket = self->listener;
    self->own_user = geteuid();
    held_memory_init(&self->held, settings->memory_budget / 4);
    uv_timer_init(loop, &self->timeout);
    uv_idle_init(loop, &self->again);
    uv_timer_init(loop, &self->second);
    self->timeout.data = self->again.data = self->second.data = self;
    self->mailbox->after_batch = pump;
    self->mailbox->closure = self;
    if (settings->tcp.listen && !add_tcp(self, settings, loop, why))
        return false;
    if (!add_socket(self, socket->socket, false, loop))
        return fail(why, FAIL_INTERNAL, "cannot start the HTTP server on %s", socket->path);
    uv_timer_start(&self->second, on_second, 1000, 1000);
    pump(self);
    return true;
}

void server_drain(server *self)
{
    if (self->draining)
        return;
    self->draining = true;
    for (size_t i = 0; i < self->socket_count; i++) {
        int socket = MHD_quiesce_daemon(self->sockets[i].http);
        if (self->sockets[i].is_tcp)
            close(socket);
    }
    listener_close(self->listener);
    uv_timer_start(&self->second, on_second, 0, 1000);
}

void server_stop(server *self)
{
    uv_close((uv_handle_t *)&self->timeout, NULL);
    uv_close((uv_handle_t *)&self->again, NULL);
    uv_close((uv_handle_t *)&self->second, NULL);
    for (size_t i = 0; i < self->socket_count; i++) {
        uv_close((uv_handle_t *)&self->sockets[i].readable, NULL);
        MHD_stop_daemon(self->sockets[i].http);
    }
    held_memory_destroy(&self->held);
    free(self->certificate);
    free(self->key);
}
