#include "daemon/http/upload.h"

#include "common/values.h"

#include <inttypes.h>

/* A reply before the body closes the connection, and a client that is still sending then tends to
 * report a broken pipe instead of the reason. So this much of a refused body is read first. */
enum { WORTH_DRAINING = 16 * 1024 * 1024 };

/* Only bytes that have come count as in flight, or a client could block others by a promise. */
static bool admit_body(exchange *ex, uint64_t size)
{
    const config *settings = ex->req.settings;
    uint64_t limit = settings->limits.in_flight;
    if (size > settings->limits.body)
        return fail(&ex->req.why, FAIL_TOO_LARGE, "the body is over the limit of %" PRIu64 " bytes",
                    settings->limits.body);
    uint64_t others = ex->server->stats->bytes_in_flight - ex->reserved;
    uint64_t alike = ex->server->bytes_by_flow[ex->req.flow] - ex->reserved;
    if (alike && alike + size > limit / 2)
        return fail(&ex->req.why, FAIL_BUSY,
                    "other pushes to the profile fill its half of the %" PRIu64
                    " bytes in flight: try again",
                    limit);
    if (others && others + size > limit)
        return fail(&ex->req.why, FAIL_BUSY,
                    "other pushes fill the limit of %" PRIu64 " bytes in flight: try again", limit);
    return ph_buffer_reserve(&ex->body, size - ex->body.size) ||
           fail(&ex->req.why, FAIL_BUSY, "out of memory");
}

static void charge(exchange *ex, uint64_t size)
{
    ex->server->stats->bytes_in_flight += size - ex->reserved;
    ex->server->bytes_by_flow[ex->req.flow] += size - ex->reserved;
    ex->reserved = size;
}

static bool wants_body(const exchange *ex)
{
    return !ex->req.why.code && strcmp(ex->req.route->method, "POST") == 0;
}

bool upload_begin(exchange *ex)
{
    const char *header = exchange_header(ex, "Content-Length");
    uint64_t declared = 0;
    if (header && ph_parse_number(header, &declared))
        declared = 0; /* libmicrohttpd answers that itself */
    if (wants_body(ex))
        admit_body(ex, declared);
    return ex->req.why.code && (declared > WORTH_DRAINING || exchange_header(ex, "Expect"));
}

bool upload_take(exchange *ex, const char *data, size_t size)
{
    uint64_t total = ex->body.size + size;
    if (wants_body(ex) && admit_body(ex, total)) {
        ph_put_bytes(&ex->body, data, size);
        charge(ex, total);
        return true;
    }
    /* No reply can go out in mid-body, but one without a declared end is not read for ever. */
    upload_release(ex);
    ex->discarded += size;
    return ex->discarded <= ex->req.settings->limits.body + WORTH_DRAINING;
}

void upload_check_pace(exchange *ex)
{
    enum { LEAST_BYTES = 64 * 1024 };
    if (ex->dispatched || !wants_body(ex))
        return;
    if (ex->reserved >= ex->paced_bytes + LEAST_BYTES) {
        ex->paced_bytes = ex->reserved;
        ex->seconds_slow = 0;
    }
    if (++ex->seconds_slow > ex->req.settings->limits.idle_time / 1000) {
        fail(&ex->req.why, FAIL_BUSY, "the body came too slowly");
        upload_release(ex);
    }
}

void upload_release(exchange *ex)
{
    ph_buffer_clear(&ex->body);
    charge(ex, 0);
}
