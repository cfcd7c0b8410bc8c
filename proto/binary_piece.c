#include "proto/binary_piece.h"

#include "addresses/addresses.h"
#include "base/error.h"

#include <zstd.h>
#include <zstd_errors.h>

void ph_piece_compress(ph_buffer *out, ph_cursor plain)
{
    size_t most = ZSTD_compressBound(ph_cursor_left(&plain));
    out->size = 0;
    if (!ph_buffer_reserve(out, most))
        return;
    size_t size =
        ZSTD_compress(out->data, most, plain.at, ph_cursor_left(&plain), ZSTD_CLEVEL_DEFAULT);
    out->failed = ZSTD_isError(size);
    out->size = out->failed ? 0 : size;
}

ph_status ph_piece_decompress(ph_cursor frame, ph_buffer *out)
{
    out->size = 0;
    if (ph_cursor_left(&frame) > ZSTD_compressBound(PH_PIECE_BYTES))
        return PH_EFORMAT;
    if (!ph_buffer_reserve(out, PH_PIECE_BYTES))
        return PH_ENOMEM;
    size_t size = ZSTD_decompress(out->data, PH_PIECE_BYTES, frame.at, ph_cursor_left(&frame));
    if (ZSTD_isError(size) || !size)
        return ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation ? PH_ENOMEM : PH_EFORMAT;
    out->size = size;
    return PH_OK;
}

bool ph_is_content_hash(const char *text)
{
    return strspn(text, "0123456789abcdef") == PH_CONTENT_HASH_DIGITS &&
           !text[PH_CONTENT_HASH_DIGITS];
}

bool ph_is_binary_name(const char *text)
{
    size_t length = strlen(text);
    return length && length <= PH_MAX_BINARY_NAME && ph_text_is_printable(text, length);
}
