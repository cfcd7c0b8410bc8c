/* must.h: allocations that a program cannot go on without.
 *
 * Memory whose size users control is refused with an error instead. The store survives an exit
 * from here as it survives a crash. */
#ifndef PH_COMMON_MUST_H
#define PH_COMMON_MUST_H

#include <stdbool.h>

/* Other threads may be running, so only the handlers of at_quick_exit() run. */
_Noreturn void out_of_memory(void);

static inline void must(bool allocated)
{
    if (!allocated)
        out_of_memory();
}

static inline void *must_have(void *memory)
{
    must(memory);
    return memory;
}

#endif
