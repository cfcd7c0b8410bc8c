/* branch_recorder.c: what 'perf record -b' and 'perf script' would give, on any x86-64 processor.
 *
 * Preloaded, it single-steps a short program of one thread, and prints its mappings and every
 * branch that it took on standard error. */
#include <inttypes.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <x86intrin.h>

enum { TRAP_FLAG = 0x100, MAX_BRANCHES = 1 << 16, BRANCHES_PER_SAMPLE = 16 };

static struct {
    const uint8_t *from, *to;
} branches[MAX_BRANCHES];
static size_t branch_count;

static bool was_taken(const uint8_t *code, const uint8_t *next)
{
    while (*code == 0xf2 || *code == 0xf3 || *code == 0x3e || *code == 0x66 || *code >> 4 == 4)
        code++;
    if (*code >> 4 == 7)
        return next != code + 2;
    if (*code == 0x0f)
        return code[1] >> 4 == 8 && next != code + 6;
    if (*code == 0xff)
        return (code[1] >> 3 & 7) == 2 || (code[1] >> 3 & 7) == 4;
    return *code == 0xc3 || *code == 0xe8 || *code == 0xe9 || *code == 0xeb;
}

static void after_step(int number, siginfo_t *info, void *context)
{
    static const uint8_t *previous;
    (void)number;
    (void)context;
    if (previous && was_taken(previous, info->si_addr)) {
        if (branch_count == MAX_BRANCHES)
            abort();
        branches[branch_count].from = previous;
        branches[branch_count++].to = info->si_addr;
    }
    previous = info->si_addr;
}

__attribute__((constructor)) static void start(void)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = after_step, .sa_flags = SA_SIGINFO},
              NULL);
    __writeeflags(__readeflags() | TRAP_FLAG);
}

static void print_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        abort();
    for (char line[4400]; fgets(line, sizeof line, maps);) {
        char *rest;
        uint64_t first = strtoull(line, &rest, 16);
        uint64_t end = strtoull(rest + 1, &rest, 16);
        if (strncmp(rest, " r-xp ", 6) == 0 && strchr(rest, '/'))
            fprintf(stderr,
                    "PERF_RECORD_MMAP2 1/1: [%#" PRIx64 "(%#" PRIx64
                    ") @ %#llx 00:00 1 0]: r-xp %s",
                    first, end - first, strtoull(rest + 6, NULL, 16), strchr(rest, '/'));
    }
    fclose(maps);
}

__attribute__((destructor)) static void finish(void)
{
    __writeeflags(__readeflags() & ~(unsigned long long)TRAP_FLAG);
    print_mappings();
    for (size_t end = BRANCHES_PER_SAMPLE; end <= branch_count; end += BRANCHES_PER_SAMPLE) {
        fprintf(stderr, "%16" PRIxPTR, (uintptr_t)branches[end - 1].to);
        for (size_t i = end; i-- > end - BRANCHES_PER_SAMPLE;)
            fprintf(stderr, " %p/%p/P/-/-/0 ", (const void *)branches[i].from,
                    (const void *)branches[i].to);
        fputc('\n', stderr);
    }
}
#endif
