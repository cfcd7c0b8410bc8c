/* gaps.c: a busy process that reports the time for which it was held up.
 *
 * It reads the clock after each small piece of work. A piece that takes over twice the usual time
 * was interrupted, and the excess is lost. Unlike a run time, the sum of these gaps does not move
 * with the processor's speed. Each line of output is the clock and the sum, in nanoseconds. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 200, REPORT_NS = 50000000 };

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void work(void)
{
    static volatile unsigned state, seen[2];
    for (int i = 0; i < STEPS; i++) {
        state = state * 1664525 + 1013904223;
        if (i % 3)
            seen[0]++;
        else
            seen[1] += state;
    }
}

int main(void)
{
    /* Under Yama, this lets the benchmark's other children trace us. */
    prctl(PR_SET_PTRACER, (unsigned long)getppid());
    int64_t before = now_ns(), reported = before, lost = 0, usual = 0;
    for (;;) {
        work();
        int64_t now = now_ns(), taken = now - before;
        before = now;
        if (taken > 2 * usual)
            lost += taken - usual;
        usual += taken > usual ? 1 : -1; /* settles on the median */
        if (now - reported >= REPORT_NS) {
            reported = now;
            if (printf("%" PRId64 " %" PRId64 "\n", now, lost) < 0 || fflush(stdout) != 0)
                return 0;
        }
    }
}
