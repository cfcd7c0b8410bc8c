#include "daemon/http/server.h"

#include "daemon/http/access.h"
#include "daemon/http/exchange.h"
#include "daemon/runtime/tcp.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* Descriptors for the store and the like. */
    SPARE_FILES = 128,
    EXCESS_SECONDS = 2,
    /* Holds the request's head, and sets how much of a body is read at a time. It is wiped for
     * every request, so more would slow small ones. */
    CONNECTION_MEMORY = 64 * 1024
};

static bool is_drained(const server *self)
{
    for (const request *req = LIST_FIRST(&self->requests); req; req = LIST_NEXT(req, link)) {
        if (!exchange_is_out_of_time(req) || req->working || req->suspended)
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
    for (size_t i = 0; i < self->endpoint_count; i++) {
        MHD_UNSIGNED_LONG_LONG next = 0;
        MHD_run(self->endpoints[i].http);
        if (MHD_get_timeout(self->endpoints[i].http, &next) == MHD_YES) {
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

static bool came_over_tcp(const server *self, const request *req)
{
    const endpoint *first = &self->endpoints[0];
    return first->is_tcp &&
           MHD_get_connection_info(req->connection, MHD_CONNECTION_INFO_DAEMON)->daemon ==
               first->http;
}

static void on_second(uv_timer_t *handle)
{
    server *self = handle->data;
    for (request *req = LIST_FIRST(&self->requests); req; req = LIST_NEXT(req, link)) {
        /* A tail has no end of its own, and a reload may have taken its right away. */
        if (req->tick)
            access_check(req, came_over_tcp(self, req));
        if (self->draining || (req->tick && req->why.code))
            exchange_stop_ticking(req);
        if (req->tick)
            req->tick(req);
        upload_check_pace(req);
        req->seconds_kept_waiting += self->draining && !req->suspended;
        if (req->stream && exchange_is_out_of_time(req))
            stream_abandon(req->stream);
    }
    log_limit_tick(&self->refusals_logged, "refusals");
    pump(self);
}

/* A connection's context is its endpoint if it is one too many, and otherwise NULL. */
static void on_connection(void *closure, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode event)
{
    endpoint *at = closure;
    service *daemon = at->server->service;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        at->connections -= !*context;
        daemon->connections -= !*context;
        return;
    }
    const config *settings = daemon->settings;
    *context = at->connections < settings->limits.connections ? NULL : at;
    at->connections += !*context;
    daemon->connections += !*context;
    unsigned seconds = *context ? EXCESS_SECONDS : (unsigned)(settings->limits.idle_time / 1000);
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, seconds);
}

bool server_is_excess(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static unsigned most_connections(void)
{
    enum { CEILING = 1 << 20 };
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    uint64_t most = ph_count_less(files.rlim_cur < CEILING ? files.rlim_cur : CEILING, SPARE_FILES);
    return (unsigned)ph_count_max(most / 2, 8);
}

static bool add_endpoint(server *self, int socket, bool is_tcp, uv_loop_t *loop)
{
    endpoint *at = &self->endpoints[self->endpoint_count];
    *at = (endpoint){.server = self, .is_tcp = is_tcp};
    bool with_tls = is_tcp && self->key;
    const struct MHD_OptionItem tls[] = {
        {with_tls ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, self->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, self->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL}};
    unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (with_tls ? MHD_USE_TLS : 0U);
    unsigned idle_seconds = (unsigned)(self->service->settings->limits.idle_time / 1000);
    /* clang-format off */
    at->http = MHD_start_daemon(flags, 0, NULL, NULL, exchange_step, at,
                                MHD_OPTION_NOTIFY_COMPLETED, exchange_closed, self,
                                MHD_OPTION_NOTIFY_CONNECTION, on_connection, at,
                                MHD_OPTION_LISTEN_SOCKET, socket,
                                MHD_OPTION_CONNECTION_LIMIT, most_connections(),
                                MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
                                MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
                                MHD_OPTION_ARRAY, tls,
                                MHD_OPTION_END);
    /* clang-format on */
    if (!at->http)
        return false;
    self->endpoint_count++;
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
           (add_endpoint(self, socket, true, loop) ||
            fail(why, FAIL_INTERNAL, "cannot serve on %s%s", settings->tcp.listen,
                 self->key ? ": do tcp.certificate and tcp.key belong together?" : ""));
}

bool server_start(server *self, service *daemon, listener *socket, uv_loop_t *loop, failure *why)
{
    const config *settings = daemon->settings;
    *self = (server){.service = daemon, .listener = socket};
    uv_timer_init(loop, &self->timeout);
    uv_idle_init(loop, &self->again);
    uv_timer_init(loop, &self->second);
    self->timeout.data = self->again.data = self->second.data = self;
    daemon->finished.after_batch = pump;
    daemon->finished.closure = self;
    if (settings->tcp.listen && !add_tcp(self, settings, loop, why))
        return false;
    if (!add_endpoint(self, socket->socket, false, loop))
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
    for (size_t i = 0; i < self->endpoint_count; i++) {
        int socket = MHD_quiesce_daemon(self->endpoints[i].http);
        if (self->endpoints[i].is_tcp)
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
    for (size_t i = 0; i < self->endpoint_count; i++) {
        uv_close((uv_handle_t *)&self->endpoints[i].readable, NULL);
        MHD_stop_daemon(self->endpoints[i].http);
    }
    free(self->certificate);
    free(self->key);
}
