/* gcc_copies.h: adding up the copies that GCC 16 makes of a block when it unrolls or vectorises. */
#ifndef PH_CLI_CONVERT_GCC_COPIES_H
#define PH_CLI_CONVERT_GCC_COPIES_H

#include <profhub/profile.h>

/* Takes a line-based profile with hierarchical discriminators. Returns a new one with only their
 * base parts, which are all that GCC has when it reads a profile. */
ph_profile *ph_sum_gcc_copies(const ph_profile *profile);

#endif
