/* failure.h: why a request, or a piece of the daemon's own work, has failed. */
#ifndef PH_PROTO_FAILURE_H
#define PH_PROTO_FAILURE_H

#include "common/must.h"

#include <profhub/profile.h>

#include <string.h>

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
    FAIL_UNKNOWN_FRAGMENT,
    FAIL_EMPTY_SELECTION,
    FAIL_METHOD,
    FAIL_KEY_CONFLICT,
    FAIL_TOO_OLD,
    FAIL_OUTLIERS,
    FAIL_MISSING_PIECE,
    FAIL_TOO_LARGE,
    FAIL_ENCODING,
    FAIL_INTERNAL,
    FAIL_DAMAGED, /* some rows of the store, while the others can still be used */
    FAIL_BUSY,
    FAIL_DISK_FULL
} failure_code;

/* A zeroed failure is none. */
typedef struct {
    failure_code code;
    ph_error error;
    int64_t damaged_window; /* with FAIL_DAMAGED: the window that cannot be read, or 0 */
    bool is_reported;       /* that window is set aside already */
} failure;

/* Evaluates to false, for `return fail(...)`. */
#define fail(why, failure_code, ...)                                                               \
    ((why)->code = (failure_code), failure_describe(why, __VA_ARGS__), failed())

void failure_describe(failure *why, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool failed(void)
{
    return false;
}

/* Whether a library call that was given &why->error succeeded. `malformed` is what PH_EFORMAT
 * means here. */
bool succeeded(failure *why, ph_status status, failure_code malformed);

#endif
