/* response.c: the client's reading of a reply, which must not depend on how its bytes arrive. */
#include "checks.h"
#include "targets.h"

#include "cli/client/response.h"

#include <sys/param.h>

static ph_transfer read_in_steps(ph_cursor input, size_t step)
{
    ph_transfer transfer = {0};
    ph_response response = {0};
    ph_response_start(&response, &transfer);
    for (bool ended = false; !ended;) {
        size_t size = MIN(step, ph_cursor_left(&input));
        ended = ph_response_read(&response, (const char *)input.at, size);
        CHECK(ended || size);
        input.at += size;
    }
    ph_response_clear(&response);
    return transfer;
}

void fuzz_response(ph_cursor input)
{
    ph_transfer whole = read_in_steps(input, SIZE_MAX);
    ph_transfer split = read_in_steps(input, 3);
    if (whole.result == PH_TRANSFER_COMPLETE && split.result == PH_TRANSFER_COMPLETE) {
        CHECK(whole.status >= PH_HTTP_OK && whole.status == split.status);
        CHECK(whole.reply.size == split.reply.size);
    }
    ph_transfer_clear(&whole);
    ph_transfer_clear(&split);
}
