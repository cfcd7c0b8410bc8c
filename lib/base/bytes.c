#include "base/bytes.h"

#include "base/array.h"

#include <endian.h>
#include <stdlib.h>

bool ph_buffer_grow(ph_buffer *buffer, size_t extra)
{
    size_t wanted = buffer->size + extra;
    if (!buffer->failed && wanted >= extra)
        buffer->data = ph_array_grow(buffer->data, &buffer->capacity, wanted, 1);
    buffer->failed |= extra > buffer->capacity - buffer->size;
    return !buffer->failed;
}

void ph_buffer_clear(ph_buffer *buffer)
{
    free(buffer->data);
    *buffer = (ph_buffer){0};
}

void ph_put_u64(ph_buffer *buffer, uint64_t value)
{
    uint64_t little = htole64(value);
    ph_put_bytes(buffer, &little, sizeof little);
}

void ph_put_decimal(ph_buffer *buffer, uint64_t value)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    ph_put_bytes(buffer, digits + first, sizeof digits - first);
}

char *ph_buffer_take_string(ph_buffer *buffer)
{
    ph_put_bytes(buffer, "", 1);
    if (buffer->failed)
        ph_buffer_clear(buffer);
    char *text = (char *)buffer->data;
    *buffer = (ph_buffer){0};
    return text;
}

static uint64_t stop(ph_cursor *cursor, ph_cursor_fault fault)
{
    if (!cursor->fault)
        cursor->fault = fault;
    cursor->end = cursor->at;
    return 0;
}

uint64_t ph_get_long_varint(ph_cursor *cursor)
{
    uint64_t value = 0;
    unsigned shift = 0;
    for (const uint8_t *at = cursor->at; at < cursor->end; at++, shift += 7) {
        if (shift == 63 && *at > 1)
            return stop(cursor, PH_CURSOR_OVERLONG);
        value |= (uint64_t)(*at & 0x7f) << shift;
        if (*at < 0x80) {
            cursor->at = at + 1;
            return value;
        }
    }
    return stop(cursor, PH_CURSOR_TRUNCATED);
}

uint64_t ph_get_u64(ph_cursor *cursor)
{
    uint64_t little;
    if (ph_cursor_left(cursor) < sizeof little)
        return stop(cursor, PH_CURSOR_TRUNCATED);
    memcpy(&little, cursor->at, sizeof little);
    cursor->at += sizeof little;
    return le64toh(little);
}

const char *ph_get_string(ph_cursor *cursor, size_t *length)
{
    const uint8_t *start = cursor->at;
    const uint8_t *nul = memchr(start, 0, ph_cursor_left(cursor));
    if (!nul) {
        stop(cursor, PH_CURSOR_TRUNCATED);
        return NULL;
    }
    *length = (size_t)(nul - start);
    cursor->at = nul + 1;
    return (const char *)start;
}
