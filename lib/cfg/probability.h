/* probability.h: how likely each edge of a graph is, by LLVM's heuristics. */
#ifndef PH_CFG_PROBABILITY_H
#define PH_CFG_PROBABILITY_H

#include "cfg/odds.h"
#include "cfg/shape.h"

/* Fills odds[i] for each edge i. False when out of memory. */
bool ph_odds_compute(const ph_cfg *cfg, const ph_shape *shape, ph_rules rules, ph_odds *odds);

/* The target that a block goes to more than 4 times in 5, over all its edges there, or PH_NONE. */
uint32_t ph_hot_successor(const ph_cfg *cfg, const ph_odds *odds, uint32_t block);

#endif
