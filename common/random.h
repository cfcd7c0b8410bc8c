/* random.h: unpredictable numbers from the kernel. Any thread may call these.
 *
 * If the kernel refuses to give any, the program exits with a message. */
#ifndef PH_COMMON_RANDOM_H
#define PH_COMMON_RANDOM_H

#include <stddef.h>
#include <stdint.h>

void ph_random_bytes(void *out, size_t size);

/* Uniform from 0 to bound - 1. `bound` must be above 0. */
uint32_t ph_random_below(uint32_t bound);

#endif
