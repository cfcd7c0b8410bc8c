#include "daemon/http/upload.h"

#include "common/values.h"
#include "daemon/http/server.h"

#include <inttypes.h>

/* A reply before the body closes the connection, and a client that is still sending then tends to
 * report a broken pipe instead of the reason. So this much of a refused body is read first. */
enum { WORTH_DRAINING = 16 * 1024 * 1024 };

/* Only bytes that have come count as in flight, or a client could block others by a promise. */
static bool has_room(request *req, uint64_t size)
{
    const config *settings = req->service->settings;
    uint64_t limit = settings->limits.in_flight;
    if (size > settings->limits.body)
        return fail(&req->why, FAIL_TOO_LARGE, "the body is over the limit of %" PRIu64 " bytes",
                    settings->limits.body);
    uint64_t others = req->service->bytes_in_flight - req->reserved;
    uint64_t alike = req->server->shares.bytes[req->job.flow] - req->reserved;
    if (alike && alike + size > limit / 2)
        return fail(&req->why, FAIL_BUSY,
                    "other pushes to the profile fill its half of the %" PRIu64
                    " bytes in flight: try again",
                    limit);
    if (others && others + size > limit)
        return fail(&req->why, FAIL_BUSY,
                    "other pushes fill the limit of %" PRIu64 " bytes in flight: try again", limit);
    return ph_buffer_reserve(&req->body, size - req->body.size) ||
           fail(&req->why, FAIL_BUSY, "out of memory");
}

static void charge(request *req, uint64_t size)
{
    req->service->bytes_in_flight += size - req->reserved;
    req->server->shares.bytes[req->job.flow] += size - req->reserved;
    req->reserved = size;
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
        has_room(req, declared);
    return req->why.code && (declared > WORTH_DRAINING || request_header(req, "Expect"));
}

bool upload_take(request *req, const char *data, size_t size)
{
    uint64_t total = req->body.size + size;
    if (wants_body(req) && has_room(req, total)) {
        ph_put_bytes(&req->body, data, size);
        charge(req, total);
        return true;
    }
    /* No reply can go out in mid-body, but one without a declared end is not read for ever. */
    upload_release(req);
    req->discarded += size;
    return req->discarded <= req->service->settings->limits.body + WORTH_DRAINING;
}

void upload_check_pace(request *req)
{
    enum { LEAST_BYTES = 64 * 1024 };
    if (req->dispatched || !wants_body(req))
        return;
    if (req->reserved >= req->paced_bytes + LEAST_BYTES) {
        req->paced_bytes = req->reserved;
        req->seconds_slow = 0;
    }
    if (++req->seconds_slow > req->service->settings->limits.idle_time / 1000) {
        fail(&req->why, FAIL_BUSY, "the body came too slowly");
        upload_release(req);
    }
}

void upload_release(request *req)
{
    ph_buffer_clear(&req->body);
    charge(req, 0);
}
