/* blocks.h: the odds and frequencies of one graph, steered by samples where there are any. */
#ifndef PH_CFG_BLOCKS_H
#define PH_CFG_BLOCKS_H

#include "cfg/frequency.h"

typedef enum {
    PH_UNTRACEABLE, /* it has no line or probe that a profile could have */
    PH_UNSAMPLED,
    PH_SAMPLED /* if only with a count of 0 */
} ph_sampling;

typedef struct {
    ph_sampling sampling;
    uint64_t samples;
} ph_measurement;

typedef struct {
    const ph_cfg *cfg;
    bool has_entry_count;
    uint64_t entry_count;
    ph_measurement *measured; /* by block; NULL without a profile */
    ph_odds *odds;            /* by edge */
    uint64_t *frequencies;    /* by block */
} ph_blocks;

/* Fills the last two fields from the others. False when out of memory. */
bool ph_blocks_compute(ph_blocks *blocks, ph_rules rules);

void ph_blocks_clear(ph_blocks *blocks);

#endif
