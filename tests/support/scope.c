#include "support/scope.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct kept {
    struct kept *earlier;
    void *thing;
    void (*release)(void *);
} kept;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kept *latest;

static void release_all(void)
{
    while (latest) {
        kept *item = latest;
        latest = item->earlier;
        item->release(item->thing);
        free(item);
    }
}

void *keep_with(void *thing, void (*release)(void *))
{
    kept *item = malloc(sizeof *item);
    if (!item || !thing)
        abort();
    pthread_mutex_lock(&lock);
    if (!latest && atexit(release_all) != 0)
        abort();
    *item = (kept){latest, thing, release};
    latest = item;
    pthread_mutex_unlock(&lock);
    return thing;
}

void *keep_new(size_t size)
{
    return keep_with(calloc(1, size), free);
}

blob keep_buffer(ph_buffer *buffer)
{
    size_t size = buffer->size;
    return (blob){keep_with(ph_buffer_take_string(buffer), free), size};
}

static char *format_list(const char *pattern, va_list arguments)
{
    char *text;
    if (vasprintf(&text, pattern, arguments) < 0)
        abort();
    return keep_with(text, free);
}

char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text = format_list(pattern, arguments);
    va_end(arguments);
    return text;
}

blob blob_of(const char *text)
{
    return (blob){text, strlen(text)};
}

bool blobs_equal(blob a, blob b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

blob blob_copy(const void *data, size_t size)
{
    char *copy = keep_new(size + 1);
    if (size)
        memcpy(copy, data, size);
    return (blob){copy, size};
}

void fail_test(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    const char *message = format_list(pattern, arguments);
    va_end(arguments);
    cr_assert_fail("%s", message);
    abort();
}
