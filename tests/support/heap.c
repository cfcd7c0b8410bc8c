#include "support/heap.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

test_daemon *daemon_start_with_heap_meter(const char *yaml)
{
    test_daemon *daemon = daemon_start(yaml);
    daemon_stop(daemon);
    /* glibc counts the freed blocks in a thread's cache as being in use. */
    daemon->argv = args_join(ARGS("env", format("LD_PRELOAD=%s", HEAP_METER),
                                  "GLIBC_TUNABLES=glibc.malloc.tcache_count=0",
                                  "ASAN_OPTIONS=verify_asan_link_order=0"),
                             daemon->argv);
    daemon_launch(daemon);
    return daemon;
}

uint64_t daemon_heap_in_use(const test_daemon *daemon)
{
    static const char label[] = "heap in use: ";
    size_t before = process_err(daemon->process).size;
    process_signal(daemon->process, SIGUSR2);
    for (unsigned tries = 0;; wait_a_little(&tries, "the size of the heap")) {
        const char *line = strstr(process_err(daemon->process).data + before, label);
        if (line && strchr(line, '\n'))
            return strtoull(line + strlen(label), NULL, 10);
    }
}
