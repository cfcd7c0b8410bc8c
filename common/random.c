#include "common/random.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

void ph_random_bytes(void *out, size_t size)
{
    for (size_t filled = 0; filled < size;) {
        ssize_t got = getrandom((char *)out + filled, size - filled, 0);
        if (got >= 0) {
            filled += (size_t)got;
        } else if (errno != EINTR) {
            fprintf(stderr, "%s: cannot get random numbers: %s\n", program_invocation_short_name,
                    strerror(errno));
            quick_exit(EXIT_FAILURE);
        }
    }
}

uint32_t ph_random_below(uint32_t bound)
{
    assert(bound > 0);
    /* With 64 bits, the remainder's bias is below one part in 2^32. */
    uint64_t bits;
    ph_random_bytes(&bits, sizeof bits);
    return (uint32_t)(bits % bound);
}
