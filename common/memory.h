/* memory.h: arrays and strings for a program that ends when it runs out of memory. */
#ifndef PH_COMMON_MEMORY_H
#define PH_COMMON_MEMORY_H

#include "base/array.h"
#include "base/bytes.h"
#include "common/must.h"

#include <stdarg.h>

/* PH_PUSH() that cannot fail. */
#define PH_APPEND(array, ...)                                                                      \
    do {                                                                                           \
        must(PH_RESERVE(array, (array)->count + 1));                                               \
        (array)->items[(array)->count++] = (__VA_ARGS__);                                          \
    } while (0)

/* Each returns a string to free(). */
char *ph_sprintf(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *ph_vsprintf(const char *format, va_list args) __attribute__((format(printf, 1, 0)));

void ph_put_format(ph_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The text as one word of a shell command that a message suggests, with control characters as "?".
 * Returns a string to free(). */
char *ph_shell_word(const char *text);

/* The bytes as a string, valid until the buffer changes. */
const char *ph_buffer_text(ph_buffer *buffer);

#endif
