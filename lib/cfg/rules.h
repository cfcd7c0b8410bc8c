/* rules.h: the two sets of rules behind ph_odds_compute(), and what they share. */
#ifndef PH_CFG_RULES_H
#define PH_CFG_RULES_H

#include "cfg/odds.h"
#include "cfg/shape.h"

/* Each overwrites the odds of the branches that it decides. False when out of memory. */
bool ph_apply_llvm22_rules(const ph_cfg *cfg, const ph_shape *shape, ph_odds *odds);
bool ph_apply_classic_rules(const ph_cfg *cfg, const ph_shape *shape, ph_odds *odds);

/* Turns the weights that a rule has left in place of probabilities into their shares. */
static inline void ph_odds_from_weights(ph_odds *odds, uint32_t count)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += odds[i].probability;
    for (uint32_t i = 0; i < count; i++)
        odds[i].probability =
            sum ? ph_probability_of(odds[i].probability, sum) : ph_probability_of(1, count);
}

/* Decides a block with two edges. */
static inline void ph_odds_of_pair(ph_odds *odds, ph_rule rule, uint32_t first, uint32_t second)
{
    odds[0] = (ph_odds){first, rule};
    odds[1] = (ph_odds){second, rule};
    ph_odds_from_weights(odds, 2);
}

/* The pointer, zero and float rules, for the block's own odds. False if none applies. */
bool ph_apply_comparison_rules(const ph_block *block, ph_rules rules, ph_odds *odds);

#endif
