#include "proto/refusal.h"

#include "base/error.h"
#include "proto/source.h"

#include <stdlib.h>

static const struct {
    unsigned http_status;
    const char *name;
} failures[] = {
    [FAIL_NONE] = {200, "ok"},
    [FAIL_BAD_PARAMETER] = {400, "bad_parameter"},
    [FAIL_BAD_FRAGMENT] = {400, "bad_fragment"},
    [FAIL_WRONG_KIND] = {400, "wrong_kind"},
    [FAIL_DIGEST_MISMATCH] = {400, "digest_mismatch"},
    [FAIL_UNSUPPORTED] = {400, "unsupported"},
    [FAIL_UNAUTHORIZED] = {401, "unauthorized"},
    [FAIL_FORBIDDEN] = {403, "forbidden"},
    [FAIL_UNKNOWN_ROUTE] = {404, "unknown_route"},
    [FAIL_UNKNOWN_PROFILE] = {404, "unknown_profile"},
    [FAIL_UNKNOWN_FUNCTION] = {404, "unknown_function"},
    [FAIL_UNKNOWN_SNAPSHOT] = {404, "unknown_snapshot"},
    [FAIL_UNKNOWN_FRAGMENT] = {404, "unknown_fragment"},
    [FAIL_EMPTY_SELECTION] = {404, "empty_selection"},
    [FAIL_METHOD] = {405, "method_not_allowed"},
    [FAIL_KEY_CONFLICT] = {409, "key_conflict"},
    [FAIL_TOO_OLD] = {409, "too_old"},
    [FAIL_OUTLIERS] = {409, "outliers"},
    [FAIL_MISSING_PIECE] = {409, "missing_piece"},
    [FAIL_TOO_LARGE] = {413, "too_large"},
    [FAIL_ENCODING] = {415, "unsupported_encoding"},
    [FAIL_INTERNAL] = {500, "internal"},
    [FAIL_DAMAGED] = {500, "internal"},
    [FAIL_BUSY] = {503, "busy"},
    [FAIL_DISK_FULL] = {507, "disk_full"},
};

unsigned failure_http_status(failure_code code)
{
    return failures[code].http_status;
}

const char *failure_name(failure_code code)
{
    return failures[code].name;
}

json_object *new_refusal(const failure *why)
{
    json_object *refusal = new_object();
    json_object *error = put_object(refusal, "error");
    put_text(error, "code", failure_name(why->code));
    put_text(error, "message", why->error.message);
    if (why->error.line)
        put_count(error, "line", why->error.line);
    if (why->error.has_offset)
        put_count(error, "offset", why->error.offset);
    return refusal;
}

failure refusal_with_source(const failure *why, const char *name, const char *sender)
{
    failure out = *why;
    if (!name && !sender)
        return out;
    char *source = ph_source_in_words(name, sender);
    ph_error named;
    ph_error_set(&named, "%s (%s)", why->error.message, source);
    memcpy(out.error.message, named.message, sizeof named.message);
    free(source);
    return out;
}
