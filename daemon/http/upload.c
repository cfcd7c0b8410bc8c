#include "daemon/http/upload.h"

#include "proto/values.h"

#include <inttypes.h>

/* A reply before the body closes the connection, and a client that is still sending then tends to
 * report a broken pipe instead of the reason. So this much of a refused body is read first. */
enum { WORTH_DRAINING = 16 * 1024 * 1024 };

static bool reserve(request *req, uint64_t size)
{
    service *daemon = req->service;
    const config *settings = daemon->settings;
    if (size > settings->limits.body)
        return fail(&req->why, FAIL_TOO_LARGE, "the body is over the limit of %" PRIu64 " bytes",
                    settings->limits.body);
    uint64_t others = daemon->bytes_in_flight - req->reserved;
    if (others && others + size > settings->limits.in_flight)
        return fail(&req->why, FAIL_BUSY,
                    "other pushes fill the limit of %" PRIu64 " bytes in flight: try again",
                    settings->limits.in_flight);
    if (!ph_buffer_reserve(&req->body, size - req->body.size))
        return fail(&req->why, FAIL_BUSY, "out of memory");
    daemon->bytes_in_flight = others + size;
    req->reserved = size;
    return true;
}

static bool wants_body(const request *req)
{
    return !req->why.code && strcmp(req->route->method, "POST") == 0;
}

bool upload_begin(request *req)
{
    const char *header = request_header(req, "Content-Length");
    uint64_t declared = 0;
    if (header && ph_parse_number(header, &declared))
        declared = 0; /* libmicrohttpd answers that itself */
    if (wants_body(req))
        reserve(req, declared);
    return req->why.code && (declared > WORTH_DRAINING || request_header(req, "Expect"));
}

bool upload_take(request *req, const char *data, size_t size)
{
    uint64_t total = req->body.size + size;
    if (wants_body(req) && (total <= req->reserved || reserve(req, total))) {
        ph_put_bytes(&req->body, data, size);
        return true;
    }
    /* No reply can go out in mid-body, but one without a declared end is not read for ever. */
    upload_release(req);
    req->discarded += size;
    return req->discarded <= req->service->settings->limits.body + WORTH_DRAINING;
}

void upload_release(request *req)
{
    ph_buffer_clear(&req->body);
    req->service->bytes_in_flight -= req->reserved;
    req->reserved = 0;
}
