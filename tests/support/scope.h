/* scope.h: things that last until the test ends. Criterion gives each test its own process.
 *
 * Whatever the support library returns is kept here, so tests free none of it. */
#ifndef TESTS_SUPPORT_SCOPE_H
#define TESTS_SUPPORT_SCOPE_H

#include "base/bytes.h"

/* Bytes followed by a NUL, so that text can be used as a string. */
typedef struct {
    const char *data;
    size_t size;
} blob;

/* Calls `release` when the test ends, latest first. Any thread may call it. Returns `thing`. */
void *keep_with(void *thing, void (*release)(void *)) __attribute__((returns_nonnull));

/* Zeroed memory. */
void *keep_new(size_t size) __attribute__((returns_nonnull));

/* Takes the bytes and leaves the buffer empty. */
blob keep_buffer(ph_buffer *buffer);

char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

blob blob_of(const char *text);
blob blob_copy(const void *data, size_t size);
bool blobs_equal(blob a, blob b);

/* Ends the test as failed. Like cr_assert(), it is for the test's own thread only. */
_Noreturn void fail_test(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

#endif
