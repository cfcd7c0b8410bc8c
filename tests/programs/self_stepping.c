/* self_stepping.c: single-steps a part of itself, and prints the branches as perf script text, with
 * the addresses of its ELF file. It misses short jumps forward, so some ranges cannot have run. */
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { MOST_STEPS = 20000, LONGEST_INSTRUCTION = 15, BRANCHES_PER_SAMPLE = 16 };

static unsigned long steps[MOST_STEPS];
static volatile size_t step_count;
static volatile long sink;

static inline long mix(long x)
{
    if (x % 3 == 0)
        sink += strtol("7", NULL, 10);
    return x * 5 + 1;
}

__attribute__((noinline)) static void leaf(long x)
{
    for (long i = 0; i < x % 4; i++)
        sink += mix(x + i);
}

__attribute__((noinline)) static void work(void)
{
    for (long i = 0; i < 40; i++)
        leaf(mix(i));
}

#ifdef __x86_64__
static void on_trap(int number, siginfo_t *info, void *context)
{
    enum { TRAP_FLAG = 0x100 };
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    (void)info;
    if (number == SIGTRAP && step_count < MOST_STEPS)
        steps[step_count++] = (unsigned long)registers[REG_RIP];
    registers[REG_EFL] &= ~TRAP_FLAG;
    if (number != SIGUSR2)
        registers[REG_EFL] |= TRAP_FLAG;
}

static void record(void)
{
    struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO};
    sigaction(SIGTRAP, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    raise(SIGUSR1);
    work();
    raise(SIGUSR2);
}
#else
static void record(void)
{
    work();
}
#endif

static unsigned long in_file(unsigned long address)
{
    extern const char etext[];
    unsigned long bias = _r_debug.r_map->l_addr;
    return address >= bias && address < (unsigned long)etext ? address - bias : 0;
}

int main(void)
{
    record();
    size_t branches = 0;
    for (size_t i = step_count; i-- > 1;) {
        if (steps[i] - steps[i - 1] <= LONGEST_INSTRUCTION ||
            !(in_file(steps[i]) | in_file(steps[i - 1])))
            continue;
        if (branches++ % BRANCHES_PER_SAMPLE == 0)
            printf("%s %lx", branches > 1 ? "\n" : "", in_file(steps[i]));
        printf(" 0x%lx/0x%lx/P/-/-/0", in_file(steps[i - 1]), in_file(steps[i]));
    }
    putchar('\n');
    return 0;
}
