#include "daemon/http/exchange.h"

#include "base/index.h"
#include "daemon/http/access.h"
#include "daemon/http/clients.h"
#include "daemon/http/response.h"
#include "daemon/http/router.h"
#include "daemon/http/upload.h"

#include <assert.h>
#include <stdlib.h>
#include <time.h>

static exchange *exchange_of(const request *req)
{
    return CONTAINER_OF(req, exchange, req);
}

static void free_if_done(exchange *ex)
{
    if (ex->connection || ex->working)
        return;
    request *req = &ex->req;
    LIST_REMOVE(ex, link);
    held_memory_remove(&ex->server->held, &ex->hold);
    upload_release(ex);
    if (req->context)
        ex->server->app.release(req);
    stream_free(ex->stream);
    json_object_put(req->nearest);
    json_object_put(req->known);
    free(req->answer_header);
    free(req->reply);
    parameters_clear(&req->parameters);
    free(req->profile);
    free(req->item);
    free(ex);
}

static void on_first_bytes(job *self, void *unused)
{
    (void)unused;
    exchange *ex = CONTAINER_OF(self, exchange, wake);
    ex->streaming = true;
    connection_resume(ex);
}

static void on_finished(job *self, void *unused)
{
    (void)unused;
    exchange *ex = CONTAINER_OF(self, exchange, finish);
    assert(ex->working);
    ex->working = false;
    held_memory_remove(&ex->server->held, &ex->hold);
    upload_release(ex);
    connection_resume(ex);
    free_if_done(ex);
}

/* Through the mailbox even from the loop, so that it comes after any wake-up. */
void request_finish(request *req)
{
    exchange *ex = exchange_of(req);
    mailbox_post(ex->server->mailbox, &ex->finish);
}

const char *request_header(const request *req, const char *name)
{
    return exchange_header(exchange_of(req), name);
}

void request_drop_body(request *req)
{
    ph_buffer_clear(&exchange_of(req)->body);
    req->body = NULL;
    req->body_size = 0;
}

void request_allow_streaming(request *req)
{
    exchange *ex = exchange_of(req);
    ex->stream = stream_new(ex->server->mailbox, &ex->wake);
}

/* A client that keeps up costs no thread, and is done before the next job starts. */
static bool await_client(exchange *ex)
{
    enum { PATIENCE_MS = 20, POLL_MS = 200, THREAD_BYTES = 1 << 20 };
    request *req = &ex->req;
    bool is_patient = ex->waited < (uint64_t)PATIENCE_MS * 1000000;
    if (!is_patient && !ex->hold.is_counted) {
        ex->hold = (memory_hold){req->held, req->held_bytes, .own_bytes = THREAD_BYTES};
        if (!held_memory_try_add(&ex->server->held, &ex->hold) && pool_has_backlog())
            held_memory_want(&ex->server->held);
    }
    if (ex->hold.is_counted)
        pool_give_back_slot();
    uint64_t before = uv_hrtime();
    bool is_wanted = stream_await_space(ex->stream, is_patient ? PATIENCE_MS : POLL_MS);
    ex->waited += uv_hrtime() - before;
    return is_wanted && (!req->may_wait || req->may_wait(req));
}

bool request_write(void *req, const void *data, size_t size)
{
    exchange *ex = exchange_of(req);
    assert(ex->stream);
    size_t written = stream_write(ex->stream, data, size);
    while (written < size && await_client(ex))
        written += stream_write(ex->stream, (const char *)data + written, size - written);
    return written == size;
}

void request_follow(request *req, void (*tick)(void *closure), void *closure)
{
    request_allow_streaming(req);
    exchange_of(req)->tick = tick;
    exchange_of(req)->tick_closure = closure;
}

static void stop_following(exchange *ex)
{
    if (ex->tick)
        request_finish(&ex->req);
    ex->tick = NULL;
}

void exchange_tick(exchange *ex)
{
    if (!ex->tick)
        return;
    /* Such a reply has no end of its own, and a reload may have taken the client's right away. */
    access_check(ex);
    if (ex->server->draining || ex->req.why.code) {
        stop_following(ex);
        return;
    }
    ex->tick(ex->tick_closure);
    stream_offer(ex->stream, ex->req.reply, strlen(ex->req.reply));
}

/* False if the reply is ready at once. */
static bool dispatch(exchange *ex)
{
    const http_app *app = &ex->server->app;
    ex->req.body = ex->body.data;
    ex->req.body_size = ex->body.size;
    if (app->dispatch(app->closure, &ex->req) && !ex->tick)
        return false;
    ex->working = true;
    connection_suspend(ex);
    exchange_tick(ex);
    return true;
}

static enum MHD_Result add_parameter(void *closure, enum MHD_ValueKind kind, const char *name,
                                     size_t name_size, const char *value, size_t value_size)
{
    (void)kind;
    request *req = closure;
    value = value ? value : "";
    if (strlen(name) != name_size || strlen(value) != value_size)
        fail(&req->why, FAIL_BAD_PARAMETER, "the parameter '%s' holds a NUL", PH_SHOW(name));
    /* A copy, as a worker that streams its reply may outlast the connection. */
    if (name_size)
        parameters_add(&req->parameters, name, value);
    return MHD_YES;
}

static void read_head(request *req, struct MHD_Connection *connection)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    req->received = now.tv_sec;
    req->received_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_parameter, req);
    req->known_etags = request_header(req, "If-None-Match");
}

static bool is_for_monitoring(const exchange *ex)
{
    const ph_route *const *route = ex->server->app.monitoring_routes;
    while (route && *route && *route != ex->req.route)
        route++;
    return route && *route;
}

static exchange *begin(const server_socket *at, struct MHD_Connection *connection,
                       const char *method, const char *path)
{
    server *owner = at->server;
    exchange *ex = must_have(malloc(sizeof *ex));
    *ex = (exchange){.req.settings = *owner->settings,
                     .server = owner,
                     .connection = connection,
                     .client = client_of(connection),
                     .started = uv_hrtime(),
                     .over_tcp = at->is_tcp,
                     .wake.run = on_first_bytes,
                     .finish.run = on_finished};
    LIST_INSERT_HEAD(&owner->exchanges, ex, link);
    ex->client->exchange = ex;
    client_restart_pace(ex->client);

    request *req = &ex->req;
    read_head(req, connection);
    route_request(ex, method, path);
    access_check(ex);
    req->flow = req->profile ? ph_hash_bytes(req->profile, strlen(req->profile)) % FLOWS : 0;
    if (!req->why.code && !is_for_monitoring(ex) && !client_claim_place(ex->client))
        fail(&req->why, FAIL_BUSY, "the daemon has its limit of connections: try again");
    if (owner->draining)
        fail(&req->why, FAIL_BUSY, "the daemon is shutting down");
    if (!req->why.code)
        owner->app.begin(owner->app.closure, req);
    return ex;
}

enum MHD_Result exchange_step(void *owner, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *data,
                              size_t *size, void **slot)
{
    (void)version;
    exchange *ex = *slot;
    if (!ex) {
        *slot = ex = begin(owner, connection, method, path);
        return upload_begin(ex) ? response_send(ex) : MHD_YES;
    }
    if (*size) {
        client_note_bytes(ex->client, *size);
        bool going_on = upload_take(ex, data, *size);
        *size = 0;
        return going_on ? MHD_YES : MHD_NO;
    }
    if (ex->suspended)
        return MHD_YES;
    if (!ex->dispatched) {
        ex->dispatched = true;
        if (!ex->req.why.code && exchange_is_out_of_time(ex))
            fail(&ex->req.why, FAIL_BUSY, "the daemon is shutting down");
        if (!ex->req.why.code && dispatch(ex))
            return MHD_YES;
    }
    return response_send(ex);
}

void exchange_closed(void *owner, struct MHD_Connection *connection, void **slot,
                     enum MHD_RequestTerminationCode reason)
{
    (void)owner;
    (void)connection;
    (void)reason;
    exchange *ex = *slot;
    if (!ex)
        return;
    *slot = NULL;
    ex->connection = NULL;
    ex->client->exchange = NULL;
    client_restart_pace(ex->client);
    ex->client = NULL;
    ex->suspended = false;
    if (ex->stream)
        stream_abandon(ex->stream);
    stop_following(ex);
    free_if_done(ex);
}
