/* memory.h: allocation for a short-lived program, in which running out of memory is fatal. */
#ifndef PH_CLI_MEMORY_H
#define PH_CLI_MEMORY_H

#include "base/array.h"
#include "base/bytes.h"

#include <stdarg.h>

_Noreturn void ph_out_of_memory(void);

static inline void ph_need(bool allocated)
{
    if (!allocated)
        ph_out_of_memory();
}

static inline void *ph_must(void *memory)
{
    ph_need(memory);
    return memory;
}

/* PH_PUSH() that cannot fail. */
#define PH_APPEND(array, ...)                                                                      \
    do {                                                                                           \
        ph_need(PH_RESERVE(array, (array)->count + 1));                                            \
        (array)->items[(array)->count++] = (__VA_ARGS__);                                          \
    } while (0)

/* Each returns a string to free(). */
char *ph_sprintf(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *ph_vsprintf(const char *format, va_list args) __attribute__((format(printf, 1, 0)));

/* The bytes as a string, valid until the buffer changes. */
const char *ph_buffer_text(ph_buffer *buffer);

#endif
