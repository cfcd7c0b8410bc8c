/* criterion_under_tsan.c: lets Criterion start in a program that is built with TSan on x86-64.
 *
 * Criterion shares memory with each test at the address 0x200000000000 + (rand_r() << 24), and
 * gives up after a few tries. TSan reserves nearly all of those addresses. So for Criterion, this
 * rand_r() picks among those that TSan leaves free, below where the kernel loads an executable. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

int rand_r(unsigned *seed)
{
    enum { FIRST = (0x550000000000 - 0x200000000000) >> 24, COUNT = 1 << 14 };
    int (*real)(unsigned *);
    *(void **)&real = dlsym(RTLD_NEXT, "rand_r");
    Dl_info caller;
    if (dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, "libcriterion"))
        return FIRST + real(seed) % COUNT;
    return real(seed);
}
