#include "base/error.h"

#include "base/block.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistr.h>

void ph_error_set(ph_error *err, const char *format, ...)
{
    if (!err)
        return;
    va_list args;
    va_start(args, format);
    int length = vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    err->line = 0;
    err->offset = 0;
    err->has_offset = false;

    /* A cut message must not end in half a character. */
    if (length >= (int)sizeof err->message) {
        const uint8_t *bytes = (const uint8_t *)err->message;
        const uint8_t *bad = u8_check(bytes, sizeof err->message - 1);
        if (bad)
            err->message[bad - bytes] = '\0';
    }
}

size_t ph_printable_prefix(const char *text, size_t length)
{
    ucs4_t code;
    int size = u8_mbtoucr(&code, (const uint8_t *)text, length);
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    return size > 0 && !control ? (size_t)size : 0;
}

ph_excerpt ph_excerpt_of(const char *text, size_t length)
{
    ph_excerpt out = {{0}};
    size_t used = 0;
    size_t at = 0;
    while (at < length && used + sizeof "\\xff..." <= sizeof out.text) {
        size_t size = ph_printable_prefix(text + at, length - at);
        if (size) {
            memcpy(out.text + used, text + at, size);
            used += size;
            at += size;
        } else {
            used += (size_t)snprintf(out.text + used, sizeof "\\xff", "\\x%02x",
                                     (unsigned char)text[at++]);
        }
    }
    if (at < length)
        memcpy(out.text + used, "...", sizeof "...");
    return out;
}

bool ph_text_is_printable(const char *text, size_t length)
{
    /* Every name of every fragment passes here, so plain ASCII goes a block at a time. */
    if (length >= PH_BLOCK_SIZE) {
        unsigned others = ph_block_outside(ph_block_at(text + length - PH_BLOCK_SIZE), ' ', '~');
        for (size_t at = 0; at + PH_BLOCK_SIZE < length; at += PH_BLOCK_SIZE)
            others |= ph_block_outside(ph_block_at(text + at), ' ', '~');
        if (!others)
            return true;
    }
    size_t at = 0;
    while (at < length) {
        bool plain = text[at] >= 0x20 && text[at] < 0x7f;
        size_t size = plain ? 1 : ph_printable_prefix(text + at, length - at);
        if (!size)
            return false;
        at += size;
    }
    return true;
}
