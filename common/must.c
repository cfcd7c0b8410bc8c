#include "common/must.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

void out_of_memory(void)
{
    fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
    quick_exit(EXIT_FAILURE);
}
