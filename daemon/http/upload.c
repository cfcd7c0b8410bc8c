#include "daemon/http/upload.h"

#include "common/values.h"
#include "daemon/http/clients.h"

#include <inttypes.h>

/* A reply before the body closes the connection, and a client that is still sending then tends to
 * report a broken pipe instead of the reason. So this much of a refused body is read first. */
enum { WORTH_DRAINING = 16 * 1024 * 1024 };

static bool is_within_body_limit(exchange *ex, uint64_t size)
{
    uint64_t limit = ex->req.settings->limits.body;
    return size <= limit || fail(&ex->req.why, FAIL_TOO_LARGE,
                                 "the body is over the limit of %" PRIu64 " bytes", limit);
}

/* Refuses the largest of the other bodies that come slowly. False if there is none. */
static bool displace_slow_body(const exchange *ex, bool of_same_flow)
{
    exchange *largest = NULL;
    for (exchange *each = LIST_FIRST(&ex->server->exchanges); each; each = LIST_NEXT(each, link)) {
        if (each != ex && !each->dispatched && each->reserved > (largest ? largest->reserved : 0) &&
            (!of_same_flow || each->req.flow == ex->req.flow) && client_is_slow(each->client))
            largest = each;
    }
    if (!largest)
        return false;
    fail(&largest->req.why, FAIL_BUSY,
         "the body came too slowly, and other pushes needed its memory: try again");
    upload_release(largest);
    return true;
}

/* Only bytes that have come count as in flight, or a client could block others by a promise. A body
 * that does not fit is refused and frees its bytes, so half-sent bodies never wait for each other.
 */
static bool admit_bytes(exchange *ex, uint64_t size)
{
    uint64_t limit = ex->req.settings->limits.in_flight;
    const uint64_t *of_flow = &ex->server->bytes_by_flow[ex->req.flow];
    while (*of_flow > ex->reserved && *of_flow - ex->reserved + size > limit / 2) {
        if (!displace_slow_body(ex, true))
            return fail(&ex->req.why, FAIL_BUSY,
                        "other pushes to the profile fill its half of the %" PRIu64
                        " bytes in flight: try again",
                        limit);
    }
    const _Atomic uint64_t *of_all = &ex->server->stats->bytes_in_flight;
    while (*of_all > ex->reserved && *of_all - ex->reserved + size > limit) {
        if (!displace_slow_body(ex, false))
            return fail(&ex->req.why, FAIL_BUSY,
                        "other pushes fill the limit of %" PRIu64 " bytes in flight: try again",
                        limit);
    }
    return true;
}

static bool allocate(exchange *ex, size_t more)
{
    return ph_buffer_reserve(&ex->body, more) || fail(&ex->req.why, FAIL_BUSY, "out of memory");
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
    /* Beyond this much, malloc grows a block without copying it. */
    enum { WORTH_ALLOCATING = 8 << 20 };
    if (wants_body(ex) && is_within_body_limit(ex, declared) && admit_bytes(ex, declared > 0))
        allocate(ex, declared < WORTH_ALLOCATING ? declared : WORTH_ALLOCATING);
    return ex->req.why.code && (declared > WORTH_DRAINING || exchange_header(ex, "Expect"));
}

bool upload_take(exchange *ex, const char *data, size_t size)
{
    uint64_t total = ex->body.size + size;
    if (wants_body(ex) && is_within_body_limit(ex, total) && admit_bytes(ex, total) &&
        allocate(ex, size)) {
        ph_put_bytes(&ex->body, data, size);
        charge(ex, total);
        return true;
    }
    /* No reply can go out in mid-body, but one without a declared end is not read for ever. */
    upload_release(ex);
    ex->discarded += size;
    return ex->discarded <= ex->req.settings->limits.body + WORTH_DRAINING;
}

void upload_release(exchange *ex)
{
    ph_buffer_clear(&ex->body);
    charge(ex, 0);
}
