#include "common/memory.h"

#include <stdio.h>
#include <stdlib.h>

char *ph_vsprintf(const char *format, va_list args)
{
    char *text;
    must(vasprintf(&text, format, args) >= 0);
    return text;
}

char *ph_sprintf(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = ph_vsprintf(format, args);
    va_end(args);
    return text;
}

void ph_put_format(ph_buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = ph_vsprintf(format, args);
    va_end(args);
    ph_put_string(buffer, text);
    free(text);
}

const char *ph_buffer_text(ph_buffer *buffer)
{
    must(ph_buffer_reserve(buffer, 1) && !buffer->failed);
    buffer->data[buffer->size] = '\0';
    return (const char *)buffer->data;
}
