#include "cli/client/transfer.h"

#include "common/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <strings.h>

void ph_transfer_add_header(ph_transfer *transfer, const char *name, const char *value)
{
    assert(!strpbrk(value, "\r\n"));
    ph_put_format(&transfer->headers, "%s: %s\r\n", name, value);
}

void ph_transfer_clear(ph_transfer *transfer)
{
    ph_buffer_clear(&transfer->target);
    ph_buffer_clear(&transfer->headers);
    ph_buffer_clear(&transfer->reply);
    ph_buffer_clear(&transfer->content_type);
    ph_buffer_clear(&transfer->answer);
}

static void replace_text(ph_buffer *buffer, const char *text)
{
    buffer->size = 0;
    ph_put_string(buffer, text);
}

void ph_transfer_take_header(ph_transfer *transfer, const char *name, const char *value)
{
    if (strcasecmp(name, "Content-Type") == 0)
        replace_text(&transfer->content_type, value);
    else if (strcasecmp(name, "Profhub-Answer") == 0)
        replace_text(&transfer->answer, value);
    else if (strcasecmp(name, "Retry-After") == 0)
        transfer->retry_after_seconds = *value == '-' ? 0 : strtoll(value, NULL, 10);
}

bool ph_transfer_take_body(ph_transfer *transfer, const char *data, size_t size)
{
    if (transfer->receive && transfer->status == PH_HTTP_OK)
        return transfer->receive(transfer->closure, data, size);
    ph_put_bytes(&transfer->reply, data, size);
    must(!transfer->reply.failed);
    return true;
}
