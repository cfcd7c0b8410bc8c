/* A program for the tracer, whose counts are known. Two threads work for argv[1] rounds. With
 * -DSYSTEM_CALLS each round ends in a system call and a look at the clock.
 *
 * The tests name its lines by their offsets, as marked. The rare ways cost the most time. */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Pseudo-probes would give static functions other names. */
#define APART __attribute__((noinline))

static _Thread_local uint64_t state = 88172645463325252U;
static _Thread_local volatile uint64_t sink;

static unsigned percent(void)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((state >> 33) % 100);
}

/* NOLINTBEGIN(misc-use-internal-linkage) */
APART void common(void)
{
    sink += 1;
}

APART void middling(void)
{
    sink *= 3;
}

APART void rare(void)
{
    sink = UINT64_MAX / (sink | 1) / (state | 1) / (sink | 3);
}

static void (*volatile targets[])(void) = {common, common,   common,   common,   common,
                                           common, middling, middling, middling, rare};

APART void dispatch(void)
{
    targets[percent() / 10](); /* 2: 60, 30 and 10% */
    sink++;
}

APART void choose(void)
{
    if (percent() < 70) {
        common(); /* 3: 70% */
        sink++;
    } else {
        rare(); /* 6: 30% */
        sink--;
    }
}

APART void descend(unsigned depth)
{
    if (depth) {
        descend(depth - 1); /* 3: 80% */
        sink++;
    } else {
        choose(); /* 6: 20% */
        sink--;
    }
}
/* NOLINTEND(misc-use-internal-linkage) */

/* As in a pool of workers, which leaves all signals to the main thread. */
static void *work(void *rounds)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (long i = *(long *)rounds; i > 0; i--) {
        descend(4);
        dispatch();
#ifdef SYSTEM_CALLS
        getppid();
        clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
#endif
    }
    return NULL;
}

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work, &rounds);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
