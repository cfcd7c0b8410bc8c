#include "daemon/http/exchange.h"

#include "daemon/http/access.h"
#include "daemon/http/routes.h"
#include "daemon/http/upload.h"
#include "proto/browser.h"

#include <stdlib.h>
#include <time.h>

static void free_if_done(request *req)
{
    if (req->connection || req->working)
        return;
    LIST_REMOVE(req, link);
    upload_release(req);
    if (req->state)
        req->free_state(req->state);
    stream_free(req->stream);
    json_object_put(req->nearest);
    json_object_put(req->known);
    free(req->stream_answer);
    free(req->reply);
    free(req->parameters.items);
    free(req->profile);
    free(req->item);
    free(req);
}

static void suspend(request *req)
{
    req->suspended = true;
    MHD_suspend_connection(req->connection);
}

static void resume(request *req)
{
    if (req->suspended)
        MHD_resume_connection(req->connection);
    req->suspended = false;
}

static void wake(job *self, void *unused)
{
    (void)unused;
    request *req = CONTAINER_OF(self, request, wake);
    req->streaming = true;
    resume(req);
}

void request_finish(job *self, void *unused)
{
    (void)unused;
    request *req = CONTAINER_OF(self, request, job);
    req->working = false;
    req->service->pushes_waiting -= req->route->lane == LANE_PUSH;
    upload_release(req);
    resume(req);
    free_if_done(req);
}

/* Through the mailbox even from the loop, so that it comes after any wake-up. */
static void post_finish(request *req)
{
    req->job.run = request_finish;
    mailbox_post(&req->service->finished, &req->job);
}

void exchange_stop_ticking(request *req)
{
    if (req->tick)
        post_finish(req);
    req->tick = NULL;
}

static void run_route(job *self, void *db)
{
    request *req = CONTAINER_OF(self, request, job);
    if (db)
        ((database *)db)->visible_profiles = req->visible_profiles;
    if (!req->route->handle(req, db))
        return;
    view *awaited = req->awaited;
    req->awaited = NULL;
    if (awaited)
        view_await(&req->service->views, awaited, self,
                   &req->service->pools[req->route->lane].queue);
    else
        post_finish(req);
}

/* False if the reply is ready at once. */
static bool dispatch(request *req)
{
    service *daemon = req->service;
    lane chosen = req->route->lane;
    if (chosen == LANE_LOOP) {
        req->route->handle(req, NULL);
        if (!req->tick)
            return false;
    }
    if (chosen == LANE_EXPORT || chosen == LANE_LOOP)
        req->stream = stream_new(&daemon->finished, &req->wake);
    req->working = true;
    suspend(req);
    if (chosen == LANE_LOOP) {
        req->tick(req);
    } else {
        daemon->pushes_waiting += chosen == LANE_PUSH;
        req->seq = daemon->writer.seq;
        req->job.run = run_route;
        queue_push(&daemon->pools[chosen].queue, &req->job);
    }
    return true;
}

static ssize_t read_stream(void *closure, uint64_t position, char *out, size_t capacity)
{
    (void)position;
    request *req = closure;
    size_t size = stream_read(req->stream, out, capacity);
    req->seconds_kept_waiting = 0;
    if (size)
        return (ssize_t)size;
    if (!req->working)
        return req->why.code ? MHD_CONTENT_READER_END_WITH_ERROR : MHD_CONTENT_READER_END_OF_STREAM;
    suspend(req);
    return 0;
}

static ssize_t read_content(void *closure, uint64_t position, char *out, size_t capacity)
{
    request *req = closure;
    size_t left = req->content->size - position;
    size_t size = left < capacity ? left : capacity;
    memcpy(out, req->content->data + position, size);
    req->seconds_kept_waiting = 0;
    return (ssize_t)size;
}

static void reply_with_failure(request *req)
{
    json_object *reply = new_refusal(&req->why);
    json_object *error = json_object_object_get(reply, "error");
    if (req->nearest)
        put_value(error, "nearest", json_object_get(req->nearest));
    if (req->known)
        put_value(error, "known", json_object_get(req->known));
    request_reply(req, reply);
    req->reply_type = NULL;
}

/* A question that cannot be answered is the asker's business. A refused push is the operator's. */
static void log_reply(request *req, failure_code code)
{
    unsigned status = failure_http_status(code);
    bool is_fault = code == FAIL_INTERNAL || code == FAIL_DISK_FULL;
    bool is_notable = is_fault || code == FAIL_FORBIDDEN || code == FAIL_UNAUTHORIZED ||
                      (code && req->route && req->route->lane == LANE_PUSH);
    if (is_notable && !log_limit_admits(&req->server->refusals_logged))
        return;
    log_at(is_fault     ? LEVEL_ERROR
           : is_notable ? LEVEL_WARNING
                        : LEVEL_DEBUG,
           "%s %s%s%s: %u%s%s", req->route ? req->route->method : "?",
           req->route ? req->route->path : "?", req->profile ? " for " : "",
           req->profile ? PH_SHOW(req->profile) : "", status, code ? " " : "",
           code ? req->why.error.message : "");
}

static struct MHD_Response *file_response(request *req)
{
    enum { BLOCK_SIZE = 4096, CONTENT_BLOCK = 128 * 1024 };
    struct MHD_Response *response =
        must_have(req->streaming ? MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE,
                                                                     read_stream, req, NULL)
                                 : MHD_create_response_from_callback(
                                       req->content->size, CONTENT_BLOCK, read_content, req, NULL));
    MHD_add_response_header(response, "Content-Type", req->reply_type);
    return response;
}

static struct MHD_Response *json_response(request *req)
{
    if (req->why.code)
        reply_with_failure(req);
    char *text = req->reply;
    req->reply = NULL;
    if (text && req->not_modified && !req->why.code)
        *text = '\0';
    struct MHD_Response *response = must_have(
        MHD_create_response_from_buffer(text ? strlen(text) : 0, text, MHD_RESPMEM_MUST_FREE));
    MHD_add_response_header(response, "Content-Type",
                            req->reply_type ? req->reply_type : "application/json");
    if (req->why.code == FAIL_BUSY)
        MHD_add_response_header(response, "Retry-After", "1");
    if (req->why.code == FAIL_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    if (req->why.code == FAIL_METHOD)
        MHD_add_response_header(response, "Allow", req->allowed);
    return response;
}

static enum MHD_Result respond(request *req)
{
    failure_code code = req->streaming ? FAIL_NONE : req->why.code;
    lane chosen = req->route ? req->route->lane : LANE_LOOP;
    if (chosen == LANE_PUSH && code)
        stats_note_refusal(&req->service->stats, req->profile, &req->why);
    else if (chosen == LANE_QUERY || chosen == LANE_EXPORT)
        stats_note_query(&req->service->stats, req->started);
    if (code == FAIL_INTERNAL || code == FAIL_DISK_FULL)
        req->service->stats.faults++;

    log_reply(req, code);
    struct MHD_Response *response =
        req->streaming || (req->content && !code) ? file_response(req) : json_response(req);
    if (req->stream_answer && !code)
        MHD_add_response_header(response, "Profhub-Answer", req->stream_answer);
    if (*req->etag && !code)
        MHD_add_response_header(response, "ETag", req->etag);
    for (const ph_header *row = ph_browser_headers; req->over_tcp && row->name; row++)
        MHD_add_response_header(response, row->name, row->value);
    if (req->server->draining || server_is_excess(req->connection))
        MHD_add_response_header(response, "Connection", "close");
    enum MHD_Result queued = MHD_queue_response(
        req->connection,
        req->not_modified && !code ? MHD_HTTP_NOT_MODIFIED : failure_http_status(code), response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result add_parameter(void *closure, enum MHD_ValueKind kind, const char *name,
                                     size_t name_size, const char *value, size_t value_size)
{
    (void)kind;
    request *req = closure;
    /* Without a value, point at the name's end: each parameter needs an address of its own. */
    parameter given = {name, value ? value : name + name_size};
    if (strlen(given.name) != name_size || strlen(given.value) != value_size)
        fail(&req->why, FAIL_BAD_PARAMETER, "the parameter '%s' holds a NUL", PH_SHOW(name));
    if (name_size)
        must(PH_PUSH(&req->parameters, given));
    return MHD_YES;
}

static request *begin(const endpoint *at, struct MHD_Connection *connection, const char *method,
                      const char *path)
{
    server *owner = at->server;
    request *req = must_have(calloc(1, sizeof *req));
    req->service = owner->service;
    req->server = owner;
    req->connection = connection;
    req->over_tcp = at->is_tcp;
    req->received = time(NULL);
    req->started = uv_hrtime();
    req->wake.run = wake;
    LIST_INSERT_HEAD(&owner->requests, req, link);

    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_parameter, req);
    req->known_etags = request_header(req, "If-None-Match");
    route_request(req, method, path);
    access_check(req, at->is_tcp);
    /* So that a flood on one profile does not hold up the others. */
    req->job.flow = req->wake.flow =
        req->profile ? ph_hash_bytes(req->profile, strlen(req->profile)) % FLOWS : 0;
    if (server_is_excess(connection))
        fail(&req->why, FAIL_BUSY, "the daemon has its limit of connections: try again");
    if (owner->draining)
        fail(&req->why, FAIL_BUSY, "the daemon is shutting down");
    if (!req->why.code && req->route->prepare)
        req->route->prepare(req);
    return req;
}

enum MHD_Result exchange_step(void *owner, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *data,
                              size_t *size, void **slot)
{
    (void)version;
    request *req = *slot;
    if (!req) {
        *slot = req = begin(owner, connection, method, path);
        return upload_begin(req) ? respond(req) : MHD_YES;
    }
    if (*size) {
        bool going_on = upload_take(req, data, *size);
        *size = 0;
        return going_on ? MHD_YES : MHD_NO;
    }
    if (req->suspended)
        return MHD_YES;
    if (!req->dispatched) {
        req->dispatched = true;
        if (!req->why.code && exchange_is_out_of_time(req))
            fail(&req->why, FAIL_BUSY, "the daemon is shutting down");
        if (!req->why.code && dispatch(req))
            return MHD_YES;
    }
    return respond(req);
}

void exchange_closed(void *owner, struct MHD_Connection *connection, void **slot,
                     enum MHD_RequestTerminationCode reason)
{
    (void)owner;
    (void)connection;
    (void)reason;
    request *req = *slot;
    if (!req)
        return;
    *slot = NULL;
    req->connection = NULL;
    req->suspended = false;
    if (req->stream)
        stream_abandon(req->stream);
    exchange_stop_ticking(req);
    free_if_done(req);
}
