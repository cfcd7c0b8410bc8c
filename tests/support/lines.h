/* lines.h: texts as lists of lines. */
#ifndef TESTS_SUPPORT_LINES_H
#define TESTS_SUPPORT_LINES_H

#include "support/scope.h"

#include <stdio.h>

/* Steps through a text. Start it as {text}; each call sets the next line, without its end. */
typedef struct {
    const char *rest;
    const char *line;
    size_t length;
} line_reader;

bool line_next(line_reader *reader);

/* A text that is written with fprintf(): open it, print, then take it. */
typedef struct {
    FILE *stream;
    char *data;
    size_t size;
} line_writer;

line_writer *lines_open(void);
void lines_print(line_writer *writer, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));
const char *lines_take(line_writer *writer);

const char *lines_without(const char *text, const char *part);

/* As `sort -u`. */
const char *lines_as_set(const char *text);

#endif
