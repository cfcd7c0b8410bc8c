/* allocator.c: shows the meter each allocation of the daemon and of libprofhub.
 *
 * The linker's --wrap sends their calls here, so the library needs no hook and no global state.
 * What shared libraries such as SQLite allocate is not seen. */
#include "base/count.h"
#include "daemon/runtime/meter.h"

#include <malloc.h>
#include <string.h>

static bool refuses(uint64_t bytes)
{
    return meter_is_running() && !meter_admits(bytes);
}

static size_t metered_size(void *memory)
{
    return memory && meter_is_running() ? malloc_usable_size(memory) : 0;
}

static void *counted(void *memory, size_t replaced)
{
    size_t size = metered_size(memory);
    if (size)
        meter_count(size, replaced);
    return memory;
}

static uint64_t product(size_t count, size_t size)
{
    uint64_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? UINT64_MAX : bytes;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage,bugprone-macro-parentheses):
 * the linker chooses these names. */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    __attribute__((used)) type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return refuses(size) ? NULL : counted(__real_malloc(size), 0);
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return refuses(product(count, size)) ? NULL : counted(__real_calloc(count, size), 0);
}

WRAP(void *, reallocarray, void *old, size_t count, size_t size)
{
    size_t old_size = metered_size(old);
    return refuses(ph_count_less(product(count, size), old_size))
               ? NULL
               : counted(__real_reallocarray(old, count, size), old_size);
}

WRAP(char *, strdup, const char *text)
{
    return refuses(strlen(text)) ? NULL : counted(__real_strdup(text), 0);
}

WRAP(char *, strndup, const char *text, size_t length)
{
    return refuses(strnlen(text, length)) ? NULL : counted(__real_strndup(text, length), 0);
}

WRAP(void, free, void *memory)
{
    size_t size = metered_size(memory);
    if (size)
        meter_count(0, size);
    __real_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage,bugprone-macro-parentheses)
 */
