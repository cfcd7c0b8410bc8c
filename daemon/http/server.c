#include "daemon/http/server.h"

#include "daemon/http/exchange.h"

enum {
    MAX_CONNECTIONS = 4096,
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
    MHD_run(self->http);
    MHD_UNSIGNED_LONG_LONG milliseconds = 0;
    bool timed = MHD_get_timeout(self->http, &milliseconds) == MHD_YES;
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

static void on_second(uv_timer_t *handle)
{
    server *self = handle->data;
    for (request *req = LIST_FIRST(&self->requests); req; req = LIST_NEXT(req, link)) {
        if (self->draining)
            exchange_stop_ticking(req);
        if (req->tick)
            req->tick(req);
        req->seconds_kept_waiting += self->draining && !req->suspended;
        if (req->stream && exchange_is_out_of_time(req))
            stream_abandon(req->stream);
    }
    pump(self);
}

bool server_start(server *self, service *daemon, listener *socket, uv_loop_t *loop, failure *why)
{
    *self = (server){.service = daemon, .listener = socket};
    unsigned idle_seconds = (unsigned)(daemon->settings->limits.idle_time / 1000);
    /* clang-format off */
    self->http = MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
                                  exchange_step, self,
                                  MHD_OPTION_NOTIFY_COMPLETED, exchange_closed, self,
                                  MHD_OPTION_LISTEN_SOCKET, socket->socket,
                                  MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
                                  MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
                                  MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
                                  MHD_OPTION_END);
    /* clang-format on */
    if (!self->http)
        return fail(why, FAIL_INTERNAL, "cannot start the HTTP server on %s", socket->path);

    int events = MHD_get_daemon_info(self->http, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    must(uv_poll_init(loop, &self->readable, events) == 0);
    uv_timer_init(loop, &self->timeout);
    uv_idle_init(loop, &self->again);
    uv_timer_init(loop, &self->second);
    self->readable.data = self->timeout.data = self->again.data = self->second.data = self;
    daemon->finished.after_batch = pump;
    daemon->finished.closure = self;
    uv_poll_start(&self->readable, UV_READABLE, on_readable);
    uv_timer_start(&self->second, on_second, 1000, 1000);
    pump(self);
    return true;
}

void server_drain(server *self)
{
    if (self->draining)
        return;
    self->draining = true;
    MHD_quiesce_daemon(self->http);
    listener_close(self->listener);
    uv_timer_start(&self->second, on_second, 0, 1000);
}

void server_stop(server *self)
{
    uv_close((uv_handle_t *)&self->readable, NULL);
    uv_close((uv_handle_t *)&self->timeout, NULL);
    uv_close((uv_handle_t *)&self->again, NULL);
    uv_close((uv_handle_t *)&self->second, NULL);
    MHD_stop_daemon(self->http);
}
