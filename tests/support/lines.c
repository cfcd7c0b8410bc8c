#include "support/lines.h"

#include "base/array.h"

#include <stdarg.h>
#include <stdlib.h>

bool line_next(line_reader *reader)
{
    if (!*reader->rest)
        return false;
    reader->line = reader->rest;
    while (*reader->rest && *reader->rest != '\n')
        reader->rest++;
    reader->length = (size_t)(reader->rest - reader->line);
    if (*reader->rest)
        reader->rest++;
    return true;
}

line_writer *lines_open(void)
{
    line_writer *writer = keep_new(sizeof *writer);
    writer->stream = open_memstream(&writer->data, &writer->size);
    if (!writer->stream)
        abort();
    return writer;
}

void lines_print(line_writer *writer, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    if (vfprintf(writer->stream, pattern, arguments) < 0)
        abort();
    va_end(arguments);
}

const char *lines_take(line_writer *writer)
{
    if (fclose(writer->stream) != 0)
        abort();
    return keep_with(writer->data, free);
}

const char *lines_without(const char *text, const char *part)
{
    ph_buffer rest = {0};
    for (line_reader at = {.rest = text}; line_next(&at);) {
        if (!memmem(at.line, at.length, part, strlen(part)))
            ph_put_bytes(&rest, at.line, (size_t)(at.rest - at.line));
    }
    return keep_buffer(&rest).data;
}

static int compare_lines(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char *lines_as_set(const char *text)
{
    PH_ARRAY(const char *) lines = {0};
    for (line_reader at = {.rest = text}; line_next(&at);) {
        if (!PH_PUSH(&lines, blob_copy(at.line, at.length).data))
            abort();
    }
    PH_SORT(&lines, compare_lines, NULL);
    line_writer *set = lines_open();
    for (size_t i = 0; i < lines.count; i++) {
        if (i == 0 || strcmp(lines.items[i], lines.items[i - 1]) != 0)
            lines_print(set, "%s\n", lines.items[i]);
    }
    free((void *)lines.items);
    return lines_take(set);
}
