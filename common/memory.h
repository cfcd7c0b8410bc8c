/* memory.h: allocations that a program cannot go on without.
 *
 * Memory whose size users control is refused with an error instead. The store survives an exit
 * from here as it survives a crash. */
#ifndef PH_COMMON_MEMORY_H
#define PH_COMMON_MEMORY_H

#include "base/array.h"
#include "base/bytes.h"

#include <stdarg.h>

/* Other threads may be running, so only the handlers of at_quick_exit() run. */
_Noreturn void out_of_memory(void);

static inline void must(bool allocated)
{
    if (!allocated)
        out_of_memory();
}

static inline void *must_have(void *memory)
{
    must(memory);
    return memory;
}

/* PH_PUSH() that cannot fail. */
#define PH_APPEND(array, ...)                                                                      \
    do {                                                                                           \
        must(PH_RESERVE(array, (array)->count + 1));                                               \
        (array)->items[(array)->count++] = (__VA_ARGS__);                                          \
    } while (0)

/* Each returns a string to free(). */
char *ph_sprintf(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *ph_vsprintf(const char *format, va_list args) __attribute__((format(printf, 1, 0)));

/* The bytes as a string, valid until the buffer changes. */
const char *ph_buffer_text(ph_buffer *buffer);

#endif
