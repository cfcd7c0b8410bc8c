#include "proto/failure.h"

#include "base/error.h"
#include "common/memory.h"

#include <stdlib.h>

void failure_describe(failure *why, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *message = ph_vsprintf(format, args);
    va_end(args);
    ph_error_set(&why->error, "%s", message);
    why->damaged_window = 0;
    why->is_reported = false;
    free(message);
}

bool succeeded(failure *why, ph_status status, failure_code malformed)
{
    const failure_code codes[] = {
        [PH_OK] = FAIL_NONE,
        [PH_ENOMEM] = FAIL_BUSY,
        [PH_EFORMAT] = malformed,
        [PH_ELIMIT] = FAIL_TOO_LARGE,
        [PH_EKIND] = FAIL_WRONG_KIND,
        [PH_EUNSUPPORTED] = FAIL_UNSUPPORTED,
        [PH_ENOTFOUND] = FAIL_UNKNOWN_FUNCTION,
        [PH_EIO] = FAIL_INTERNAL,
    };
    why->code = codes[status];
    return status == PH_OK;
}
