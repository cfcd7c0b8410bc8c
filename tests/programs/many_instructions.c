/* Branches that hang on many kinds of instruction, for ever and without a system call. */
#include <math.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Thread_local uint64_t state = 1;
static _Atomic unsigned taken;
static jmp_buf back;

static uint64_t next(void)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state >> 20;
}

__attribute__((noinline)) static void branch_on(uint64_t value)
{
    for (uint64_t i = value % 3; i > 0; i--)
        taken++;
}

static int compare(const void *a, const void *b)
{
    return (*(const int16_t *)a > *(const int16_t *)b) -
           (*(const int16_t *)a < *(const int16_t *)b);
}

static void numbers(void)
{
    double real = sin((double)next()) * 1000 + sqrt((double)next());
    branch_on((uint64_t)fabs(real));
    branch_on((uint64_t)((long double)next() / 7.5L));
    __extension__ unsigned __int128 wide = (unsigned __int128)next() * next() * next();
    branch_on((uint64_t)(wide / (next() | 1)));
    branch_on((uint64_t)__builtin_popcountll(next()) + (uint64_t)__builtin_ctzll(next() | 64));
    int32_t sum;
    branch_on(__builtin_add_overflow((int32_t)next(), (int32_t)next(), &sum));
    float vector[64], total = 0;
    for (int i = 0; i < 64; i++)
        vector[i] = (float)(state >> i & 255);
    for (int i = 0; i < 64; i++)
        total += vector[i] * vector[63 - i];
    branch_on((uint64_t)total);
}

static void texts(void)
{
    static char text[3 * 4096], copy[sizeof text];
    size_t length = next() % 9000;
    memset(text, 'a' + (int)(next() % 26), length);
    snprintf(text + length, sizeof text - length, "%g;%lu", (double)next() / 3, next());
    memmove(copy, text, strlen(text) + 1);
    branch_on((uint64_t)(strchr(copy, ';') - copy) + (strcmp(copy, text + 1) > 0));
    branch_on((uint64_t)strtod(copy + length, NULL));
    int16_t *items = calloc(12, sizeof *items);
    for (int i = 0; items && i < 12; i++)
        items[i] = (int16_t)next();
    if (items)
        qsort(items, 12, sizeof *items, compare);
    free(items);
}

int main(void)
{
    for (volatile int round = 0;; round++) {
        numbers();
        texts();
        if (!_setjmp(back))
            _longjmp(back, 1);
        if (!round && write(STDOUT_FILENO, ".", 1) != 1)
            return 1;
    }
}
