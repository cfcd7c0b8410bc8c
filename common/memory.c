#include "common/memory.h"

#include "base/error.h"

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

char *ph_shell_word(const char *text)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+.,:/@%=";
    const char *quote = *text && !text[strspn(text, plain)] ? "" : "'";
    ph_buffer word = {0};
    ph_put_string(&word, quote);
    for (size_t left = strlen(text), size; left; text += size, left -= size) {
        size = ph_printable_prefix(text, left);
        if (size && *text != '\'')
            ph_put_bytes(&word, text, size);
        else
            ph_put_string(&word, size ? "'\\''" : "?");
        size += !size;
    }
    ph_put_string(&word, quote);
    return must_have(ph_buffer_take_string(&word));
}
