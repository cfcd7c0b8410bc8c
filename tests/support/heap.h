/* heap.h: a daemon with faults/heap_meter.c preloaded, which tells how much it has allocated. */
#ifndef TESTS_SUPPORT_HEAP_H
#define TESTS_SUPPORT_HEAP_H

#include "support/daemon.h"

test_daemon *daemon_start_with_heap_meter(const char *yaml);

/* In bytes, without SQLite's memory. */
uint64_t daemon_heap_in_use(const test_daemon *daemon);

#endif
