/* codec.c: a program with a lopsided branch, an inlinee, an indirect call and a call to a library.
 *
 * It runs argv[1] rounds and prints a checksum. With -DONLY_PROGRAM or -DONLY_LIBRARY the file has
 * just that half. */
#include <stdio.h>
#include <stdlib.h>

/* NOLINTNEXTLINE(misc-use-internal-linkage): it may be in the library */
unsigned encode(unsigned value);

#ifndef ONLY_PROGRAM
__attribute__((noinline)) static unsigned escape(unsigned value)
{
    return value * 31 + 7;
}

__attribute__((noinline)) unsigned encode(unsigned value)
{
    if (value % 13 == 0)
        value = escape(value) + 1;
    return value ^ value >> 7;
}
#endif

#ifndef ONLY_LIBRARY
static unsigned next_random(unsigned state)
{
    return state * 1664525 + 1013904223;
}

static unsigned twice(unsigned value)
{
    return value * 2;
}

static unsigned inverted(unsigned value)
{
    return ~value;
}

static unsigned (*volatile filters[])(unsigned) = {twice, twice, twice, inverted};

__attribute__((noinline)) static unsigned run_rounds(unsigned long rounds)
{
    unsigned state = 1, sum = 0;
    while (rounds--) {
        state = next_random(state);
        if (state >> 29)
            sum += encode(state >> 8);
        else
            sum ^= filters[state >> 20 & 3](sum);
    }
    return sum;
}

int main(int argc, char **argv)
{
    return argc != 2 || printf("%u\n", run_rounds(strtoul(argv[1], NULL, 10))) < 0;
}
#endif
