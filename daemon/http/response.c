#include "daemon/http/response.h"

#include "daemon/http/clients.h"
#include "daemon/runtime/log.h"
#include "proto/browser.h"
#include "proto/refusal.h"

void connection_suspend(exchange *ex)
{
    ex->suspended = true;
    MHD_suspend_connection(ex->connection);
}

void connection_resume(exchange *ex)
{
    if (!ex->suspended)
        return;
    MHD_resume_connection(ex->connection);
    client_restart_pace(ex->client);
    ex->suspended = false;
}

static ssize_t read_stream(void *closure, uint64_t position, char *out, size_t capacity)
{
    (void)position;
    exchange *ex = closure;
    size_t size = stream_read(ex->stream, out, capacity);
    ex->seconds_kept_waiting = 0;
    client_note_bytes(ex->client, size);
    if (size)
        return (ssize_t)size;
    if (!ex->working)
        return ex->req.why.code ? MHD_CONTENT_READER_END_WITH_ERROR
                                : MHD_CONTENT_READER_END_OF_STREAM;
    connection_suspend(ex);
    return 0;
}

static ssize_t read_content(void *closure, uint64_t position, char *out, size_t capacity)
{
    exchange *ex = closure;
    size_t left = ex->req.content_size - position;
    size_t size = left < capacity ? left : capacity;
    memcpy(out, (const char *)ex->req.content + position, size);
    ex->seconds_kept_waiting = 0;
    client_note_bytes(ex->client, size);
    return (ssize_t)size;
}

static void reply_with_failure(exchange *ex)
{
    json_object *reply = new_refusal(&ex->req.why);
    json_object *error = json_object_object_get(reply, "error");
    if (ex->req.nearest)
        put_value(error, "nearest", json_object_get(ex->req.nearest));
    if (ex->req.known)
        put_value(error, "known", json_object_get(ex->req.known));
    request_reply(&ex->req, reply);
    ex->req.reply_type = NULL;
}

/* A question that cannot be answered is the asker's business. A refused push is the operator's.
 * A missing piece is how a client learns that it must upload a binary. */
static void log_reply(exchange *ex, failure_code code, const char *message)
{
    unsigned status = failure_http_status(code);
    bool is_fault = code == FAIL_INTERNAL || code == FAIL_DAMAGED || code == FAIL_DISK_FULL;
    bool is_notable = is_fault || code == FAIL_FORBIDDEN || code == FAIL_UNAUTHORIZED ||
                      (code && code != FAIL_MISSING_PIECE && ex->req.route &&
                       ex->req.route->rights == PH_RIGHT_PUSH);
    if (is_notable && !log_limit_admits(&ex->server->refusals_logged))
        return;
    log_at(is_fault     ? LEVEL_ERROR
           : is_notable ? LEVEL_WARNING
                        : LEVEL_DEBUG,
           "%s %s%s%s: %u%s%s", ex->req.route ? ex->req.route->method : "?",
           ex->req.route ? ex->req.route->path : "?", ex->req.profile ? " for " : "",
           ex->req.profile ? PH_SHOW(ex->req.profile) : "", status, code ? " " : "",
           code ? message : "");
}

static void log_outcome(exchange *ex, failure_code code)
{
    const request *req = &ex->req;
    log_reply(ex, code, code ? request_refusal(req).error.message : "");
    for (size_t i = 0; !code && i < req->refused_part_count; i++)
        log_reply(ex, req->refused_parts[i]->code, req->refused_parts[i]->error.message);
}

static struct MHD_Response *file_response(exchange *ex)
{
    enum { BLOCK_SIZE = 4096, CONTENT_BLOCK = 128 * 1024 };
    struct MHD_Response *response = must_have(
        ex->streaming
            ? MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_stream, ex, NULL)
            : MHD_create_response_from_callback(ex->req.content_size, CONTENT_BLOCK, read_content,
                                                ex, NULL));
    MHD_add_response_header(response, "Content-Type", ex->req.reply_type);
    if (!ex->streaming) {
        ex->hold = (memory_hold){ex->req.content, .object_bytes = ex->req.content_size};
        held_memory_add(&ex->server->held, &ex->hold);
    }
    return response;
}

static struct MHD_Response *json_response(exchange *ex)
{
    if (ex->req.why.code)
        reply_with_failure(ex);
    char *text = ex->req.reply;
    ex->req.reply = NULL;
    if (text && ex->req.not_modified && !ex->req.why.code)
        *text = '\0';
    struct MHD_Response *response = must_have(
        MHD_create_response_from_buffer(text ? strlen(text) : 0, text, MHD_RESPMEM_MUST_FREE));
    MHD_add_response_header(response, "Content-Type",
                            ex->req.reply_type ? ex->req.reply_type : "application/json");
    if (ex->req.why.code == FAIL_BUSY)
        MHD_add_response_header(response, "Retry-After", "1");
    if (ex->req.why.code == FAIL_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    if (ex->req.why.code == FAIL_METHOD)
        MHD_add_response_header(response, "Allow", ex->allowed_methods);
    return response;
}

enum MHD_Result response_send(exchange *ex)
{
    failure_code code = ex->streaming ? FAIL_NONE : ex->req.why.code;
    const http_app *app = &ex->server->app;
    app->note_reply(app->closure, &ex->req, code, ex->started);
    log_outcome(ex, code);
    struct MHD_Response *response =
        ex->streaming || (ex->req.content && !code) ? file_response(ex) : json_response(ex);
    if (ex->req.answer_header && !code)
        MHD_add_response_header(response, "Profhub-Answer", ex->req.answer_header);
    if (*ex->req.etag && !code)
        MHD_add_response_header(response, "ETag", ex->req.etag);
    for (const ph_header *row = ph_browser_headers; ex->over_tcp && row->name; row++)
        MHD_add_response_header(response, row->name, row->value);
    if (ex->server->draining || !ex->client->has_place)
        MHD_add_response_header(response, "Connection", "close");
    enum MHD_Result queued = MHD_queue_response(
        ex->connection,
        ex->req.not_modified && !code ? MHD_HTTP_NOT_MODIFIED : failure_http_status(code),
        response);
    MHD_destroy_response(response);
    return queued;
}
