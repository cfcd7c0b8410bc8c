#include "formats/shared/binary_parser.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void ph_binary_set_failure(ph_binary_parser *p, ph_status status)
{
    assert(status != PH_OK);
    p->status = status;
    p->in.end = p->in.at;
    p->reader->err->offset = (size_t)((p->packed ? p->packed : p->in.at) - p->file);
    p->reader->err->has_offset = true;
}

void ph_binary_fail(ph_binary_parser *p, ph_status status, const char *format, ...)
{
    if (p->status != PH_OK)
        return;
    /* After a fault, any other complaint is about zeros that the file never held. */
    if (p->in.fault == PH_CURSOR_TRUNCATED) {
        status = ph_fail(p->reader->err, PH_EFORMAT, "the %s is truncated", p->part);
    } else if (p->in.fault) {
        status = ph_fail(p->reader->err, PH_EFORMAT, "a number in the %s is over 64 bits", p->part);
    } else {
        char cause[sizeof p->reader->err->message];
        va_list args;
        va_start(args, format);
        vsnprintf(cause, sizeof cause, format, args);
        va_end(args);
        ph_error_set(p->reader->err, "%s", cause);
    }
    ph_binary_set_failure(p, status);
}

bool ph_binary_ok(ph_binary_parser *p)
{
    if (p->in.fault)
        ph_binary_fail(p, PH_EFORMAT, "unreadable");
    return p->status == PH_OK;
}

void ph_binary_fail_length(ph_binary_parser *p, uint64_t length)
{
    ph_binary_fail(p, PH_EFORMAT,
                   "the %s is truncated or damaged: it declares %" PRIu64 " items in %zu bytes",
                   p->part, length, ph_cursor_left(&p->in));
}
