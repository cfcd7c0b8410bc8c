/* bolt.h: traces as the pre-aggregated text that `perf2bolt --pa` reads. */
#ifndef PH_ADDRESSES_BOLT_H
#define PH_ADDRESSES_BOLT_H

#include "addresses/addresses.h"

#include <profhub/io.h>

/* The taken branches that its file would have, which is 0 for timer samples. */
uint64_t ph_bolt_branches(const ph_binary_addresses *binary);

/* Finds the binary to write, among those that have branches: the one with the build id `wanted`, or
 * if that is NULL, the one that the build is named for, or else the only one. `build` may be NULL.
 * Returns NULL if there is no such binary. */
const ph_binary_addresses *ph_bolt_choose(const ph_addresses *addresses, const char *wanted,
                                          const char *build);

/* Equal sums give equal bytes. Fails with PH_ENOMEM, or PH_EIO if the sink does. */
ph_status ph_bolt_write(const ph_binary_addresses *binary, ph_sink sink, void *closure);

#endif
