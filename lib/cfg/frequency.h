/* frequency.h: how often each block runs, by LLVM's distribution of mass, and what follows. */
#ifndef PH_CFG_FREQUENCY_H
#define PH_CFG_FREQUENCY_H

#include "cfg/probability.h"

/* Fills frequencies[b] for each block b. The hottest gets about 2^54, and unreachable ones 0.
 * False when out of memory. */
bool ph_frequencies_compute(const ph_cfg *cfg, const ph_shape *shape, const ph_odds *odds,
                            uint64_t *frequencies);

/* How often a block runs each time that the function does. */
double ph_frequency_relative(const uint64_t *frequencies, uint32_t block);

/* How often it runs in all, rounded to nearest and saturating. */
uint64_t ph_block_count(const uint64_t *frequencies, uint32_t block, uint64_t entry_count);

/* Sets one block's frequency, and scales the `others` in the same proportion. */
void ph_frequency_set(uint64_t *frequencies, uint32_t block, uint64_t frequency,
                      const uint32_t *others, size_t other_count);

/* What a register allocator would pay to spill at a definition or use in the block, and would gain
 * by coalescing a copy there. It works on machine blocks, so these two only approximate it. */
double ph_spill_weight(const uint64_t *frequencies, uint32_t block, bool is_def, bool is_use);
double ph_coalescing_benefit(const uint64_t *frequencies, uint32_t block);

typedef struct {
    const char *callee; /* the graph's string */
    uint64_t count;
} ph_callee_count;

typedef PH_ARRAY(ph_callee_count) ph_callee_counts;

/* Fills an empty list with the function's edges of LLVM's call-graph profile, in the order of their
 * first calls. False when out of memory. */
bool ph_callee_counts_sum(const ph_cfg *cfg, const uint64_t *frequencies, uint64_t entry_count,
                          ph_callee_counts *out);

#endif
