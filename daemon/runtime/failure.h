/* failure.h: why the daemon turns a request down. */
#ifndef PROFHUBD_RUNTIME_FAILURE_H
#define PROFHUBD_RUNTIME_FAILURE_H

#include "base/error.h"
#include "common/json.h"
#include "common/memory.h"
#include "daemon/runtime/log.h"

typedef enum {
    FAIL_NONE,
    FAIL_BAD_PARAMETER,
    FAIL_BAD_FRAGMENT,
    FAIL_WRONG_KIND,
    FAIL_DIGEST_MISMATCH,
    FAIL_UNSUPPORTED,
    FAIL_UNAUTHORIZED,
    FAIL_FORBIDDEN,
    FAIL_UNKNOWN_ROUTE,
    FAIL_UNKNOWN_PROFILE,
    FAIL_UNKNOWN_FUNCTION,
    FAIL_UNKNOWN_SNAPSHOT,
    FAIL_EMPTY_SELECTION,
    FAIL_METHOD,
    FAIL_KEY_CONFLICT,
    FAIL_TOO_LARGE,
    FAIL_ENCODING,
    FAIL_INTERNAL,
    FAIL_BUSY,
    FAIL_DISK_FULL
} failure_code;

/* A zeroed failure is none. */
typedef struct {
    failure_code code;
    ph_error error;
} failure;

/* Evaluates to false, for `return fail(...)`. */
#define fail(why, failure_code, ...)                                                               \
    ((why)->code = (failure_code), ph_error_set(&(why)->error, __VA_ARGS__), failed())

static inline bool failed(void)
{
    return false;
}

/* Whether a library call that was given &why->error succeeded. `malformed` is what PH_EFORMAT
 * means here. */
bool succeeded(failure *why, ph_status status, failure_code malformed);

unsigned failure_http_status(failure_code code);
const char *failure_name(failure_code code);

/* A new {"error": {...}}. */
json_object *new_refusal(const failure *why);

#endif
