/* shares.h: splitting a mass by weights, to the last bit as LLVM does.
 *
 * Each share is rounded and the next is taken from what is left, so their order matters. Functions
 * return false when out of memory. */
#ifndef PH_CFG_SHARES_H
#define PH_CFG_SHARES_H

#include "base/array.h"

#include <stdint.h>

#define PH_FULL_MASS UINT64_MAX

typedef struct {
    uint32_t target;
    uint64_t amount;
} ph_share;

typedef PH_ARRAY(ph_share) ph_shares;

/* Turns weights, in which 0 counts as 1, into one part of `mass` for each distinct target. */
bool ph_shares_split(ph_shares *shares, uint64_t mass);

/* Adds up the amounts of each target, which are above 0, in the order of an LLVM hash table made
 * for `capacity` of them, which is at least their number. */
bool ph_shares_hash(ph_shares *shares, size_t capacity);

#endif
