/* heap_meter.c: a library to preload, which answers SIGUSR2 with a line on stderr that gives the
 * bytes allocated and not yet freed, outside SQLite. Unlike the resident size, that is exact. */
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static size_t heap_in_use(void)
{
    /* A sanitizer replaces malloc, and keeps its own count. */
    size_t (*sanitizers_count)(void);
    *(void **)&sanitizers_count = dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes");
    if (sanitizers_count)
        return sanitizers_count();
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* Keeps the count that is read below, which the daemon turns off. The other calls are SQLite's
 * own, and have one pointer each. */
int sqlite3_config(int option, ...)
{
    if (option == SQLITE_CONFIG_MEMSTATUS)
        return SQLITE_OK;
    va_list arguments;
    va_start(arguments, option);
    void *methods = va_arg(arguments, void *);
    va_end(arguments);
    int (*real)(int, ...);
    *(void **)&real = dlsym(RTLD_NEXT, "sqlite3_config");
    return real(option, methods);
}

/* SQLite's page caches have a limit, but take far longer than a test to reach it. */
static size_t heap_of_sqlite(void)
{
    long long (*memory_used)(void);
    *(void **)&memory_used = dlsym(RTLD_DEFAULT, "sqlite3_memory_used");
    return memory_used ? (size_t)memory_used() : 0;
}

static size_t heap_outside_sqlite(void)
{
    for (;;) {
        size_t of_sqlite = heap_of_sqlite();
        size_t whole = heap_in_use();
        if (heap_of_sqlite() == of_sqlite)
            return whole - of_sqlite;
    }
}

static void *answer_signals(void *wanted)
{
    for (int number; sigwait(wanted, &number) == 0;)
        dprintf(STDERR_FILENO, "heap in use: %zu\n", heap_outside_sqlite());
    return NULL;
}

/* The program's threads inherit the blocked signal, and ours takes none of the program's. */
__attribute__((constructor)) static void start(void)
{
    static sigset_t wanted;
    sigset_t all, before;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR2);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, answer_signals, &wanted) != 0 || pthread_detach(thread) != 0)
        abort();
    sigaddset(&before, SIGUSR2);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
