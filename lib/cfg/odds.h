/* odds.h: an edge's probability, and the rule that decided it. */
#ifndef PH_CFG_ODDS_H
#define PH_CFG_ODDS_H

#include "base/count.h"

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

#endif
