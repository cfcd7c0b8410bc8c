/* cached.h: a store with a cache of views, in the test's own process. */
#ifndef TESTS_DAEMON_CACHED_H
#define TESTS_DAEMON_CACHED_H

#include "daemon/cache/views.h"
#include "daemon/fixture.h"

#define ONCE "main:1:0\n 1: 1\n"
#define TWICE "main:2:0\n 1: 2\n"

enum { PLENTY = 1 << 30 };

typedef struct {
    store *store;
    database *reader;
    view_cache views;
} cached_store;

/* It is freed when the test ends. */
cached_store *cached_store_new(uint64_t budget);

/* Both include the last commit. `pairs` are as for selection_with(). */
lease acquire(cached_store *self, const char *const *pairs);
const char *text_now(cached_store *self, const char *const *pairs);

#endif
