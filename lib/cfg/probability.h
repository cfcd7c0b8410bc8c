/* probability.h: how likely each edge of a graph is, by LLVM's heuristics. */
#ifndef PH_CFG_PROBABILITY_H
#define PH_CFG_PROBABILITY_H

#include "base/count.h"
#include "cfg/shape.h"

/* A probability is a numerator over this. */
#define PH_CERTAIN ((uint32_t)1 << 31)

typedef enum { PH_RULES_LLVM22, PH_RULES_CLASSIC } ph_rules;

/* What decided a block's edges. */
typedef enum {
    PH_RULE_EVEN, /* nothing did */
    PH_RULE_SAMPLES,
    PH_RULE_METADATA,
    PH_RULE_UNREACHABLE,
    PH_RULE_COLD_CALL,
    PH_RULE_LOOP,
    PH_RULE_POINTER,
    PH_RULE_ZERO,
    PH_RULE_FLOAT,
    PH_RULE_INVOKE
} ph_rule;

typedef struct {
    uint32_t probability;
    ph_rule rule;
} ph_odds;

/* `part` over `whole`, which is above 0 and at least as large, rounded to nearest. */
static inline uint32_t ph_probability_of(uint64_t part, uint64_t whole)
{
    return (uint32_t)ph_count_scale(part, (ph_weight){PH_CERTAIN, whole});
}

/* Fills odds[i] for each edge i. False when out of memory. */
bool ph_odds_compute(const ph_cfg *cfg, const ph_shape *shape, ph_rules rules, ph_odds *odds);

/* The target that a block goes to more than 4 times in 5, over all its edges there, or PH_NONE. */
uint32_t ph_hot_successor(const ph_cfg *cfg, const ph_odds *odds, uint32_t block);

#endif
