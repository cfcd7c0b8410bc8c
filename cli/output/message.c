#include "cli/output/message.h"

#include "base/error.h"
#include "cli/output/progress.h"
#include "common/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistr.h>

/* A stream remembers that it failed, but not why. */
static int stdout_errno;

static _Thread_local ph_buffer *diverted;

char *ph_printable(const char *text)
{
    size_t left = strlen(text);
    if (ph_text_is_printable(text, left))
        return must_have(strdup(text));
    ph_buffer out = {0};
    while (left) {
        int character = u8_mblen((const uint8_t *)text, left);
        size_t size = character > 0 ? (size_t)character : 1;
        ph_excerpt shown = ph_excerpt_of(text, size);
        ph_put_string(&out, shown.text);
        text += size;
        left -= size;
    }
    return must_have(ph_buffer_take_string(&out));
}

__attribute__((format(printf, 3, 0))) static void print_line(FILE *out, const char *prefix,
                                                             const char *format, va_list args)
{
    char *raw = ph_vsprintf(format, args);
    char *line = ph_printable(raw);
    ph_progress_erase();
    fprintf(out, "%s%s\n", prefix, line);
    free(line);
    free(raw);
}

void ph_say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_line(stdout, "", format, args);
    va_end(args);
}

ph_buffer *ph_complaints_divert(ph_buffer *last)
{
    ph_buffer *before = diverted;
    diverted = last;
    return before;
}

void ph_complain(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (diverted) {
        char *raw = ph_vsprintf(format, args);
        char *message = ph_printable(raw);
        diverted->size = 0;
        ph_put_string(diverted, message);
        free(message);
        free(raw);
    } else {
        /* Keeps the order when both streams go to one file. */
        ph_stdout_flush();
        print_line(stderr, "profhub: ", format, args);
    }
    va_end(args);
}

bool ph_stdout_flush(void)
{
    if (fflush(stdout) != 0)
        stdout_errno = errno;
    return !ferror(stdout);
}

bool ph_stdout_finish(void)
{
    if (ph_stdout_flush())
        return true;
    ph_complain("cannot write to standard output%s%s", stdout_errno ? ": " : "",
                stdout_errno ? strerror(stdout_errno) : "");
    return false;
}
