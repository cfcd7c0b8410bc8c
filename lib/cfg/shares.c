#include "cfg/shares.h"

#include "cfg/probability.h"

#include <stdlib.h>

/* LLVM sorts up to this many shares by target. It takes more as they come, or from a hash table. */
enum { MAX_SORTED = 128 };

static size_t power_of_two_above(size_t number)
{
    size_t power = 1;
    while (power <= number)
        power *= 2;
    return power;
}

/* Leaves the shares as they are if `only_if_repeated` and each has a target of its own. */
static bool pass_through_table(ph_shares *shares, size_t capacity, bool only_if_repeated)
{
    size_t mask = power_of_two_above(capacity * 4 / 3 + 1) - 1;
    ph_share *table = calloc(mask + 1, sizeof *table);
    if (!table)
        return false;
    bool repeated = false;
    for (size_t i = 0; i < shares->count; i++) {
        ph_share share = shares->items[i];
        size_t slot = (share.target * 37U) & mask;
        for (size_t step = 1; table[slot].amount && table[slot].target != share.target; step++)
            slot = (slot + step) & mask;
        repeated |= table[slot].amount != 0;
        table[slot] = (ph_share){share.target, ph_count_add(table[slot].amount, share.amount)};
    }
    if (repeated || !only_if_repeated) {
        shares->count = 0;
        for (size_t slot = 0; slot <= mask; slot++) {
            if (table[slot].amount)
                shares->items[shares->count++] = table[slot];
        }
    }
    free(table);
    return true;
}

bool ph_shares_hash(ph_shares *shares, size_t capacity)
{
    return pass_through_table(shares, capacity, false);
}

static int compare_targets(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ph_compare(((const ph_share *)a)->target, ((const ph_share *)b)->target);
}

static bool combine(ph_shares *shares)
{
    if (shares->count > MAX_SORTED)
        return pass_through_table(shares, power_of_two_above(2 * shares->count), true);
    PH_SORT(shares, compare_targets, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < shares->count; i++) {
        ph_share share = shares->items[i];
        if (kept && shares->items[kept - 1].target == share.target)
            share.amount = ph_count_add(share.amount, shares->items[--kept].amount);
        shares->items[kept++] = share;
    }
    shares->count = kept;
    return true;
}

/* Brings the weights down to about 31 bits in all, and returns their new sum. */
static uint64_t narrow(ph_shares *shares, uint64_t total)
{
    if (total <= UINT32_MAX)
        return total;
    int shift = 33 - __builtin_clzll(total);
    total = 0;
    for (size_t i = 0; i < shares->count; i++) {
        uint64_t *weight = &shares->items[i].amount;
        *weight = ph_count_max(1, (*weight >> shift) + ((*weight >> (shift - 1)) & 1));
        total += *weight;
    }
    return total;
}

bool ph_shares_split(ph_shares *shares, uint64_t mass)
{
    uint64_t total = 0;
    for (size_t i = 0; i < shares->count; i++) {
        shares->items[i].amount = ph_count_max(1, shares->items[i].amount);
        total = ph_count_add(total, shares->items[i].amount);
    }
    if (!combine(shares))
        return false;
    total = narrow(shares, total);
    for (size_t i = 0; i < shares->count; i++) {
        uint64_t weight = shares->items[i].amount;
        uint64_t part =
            (uint64_t)((ph_uint128)mass * ph_probability_of(weight, total) / PH_CERTAIN);
        shares->items[i].amount = part;
        mass -= part;
        total -= weight;
    }
    return true;
}
