#include "cfg/probability.h"

bool ph_odds_compute(const ph_cfg *cfg, const ph_shape *shape, ph_rules rules, ph_odds *odds)
{
    (void)shape;
    (void)rules;
    for (const ph_block *b = cfg->blocks.items; b < cfg->blocks.items + cfg->blocks.count; b++) {
        uint32_t end = b->edges.first + b->edges.count;
        uint64_t sum = 0;
        for (uint32_t e = b->edges.first; e < end; e++)
            sum += cfg->edges.items[e].weight;
        for (uint32_t e = b->edges.first; e < end; e++)
            odds[e] =
                sum ? (ph_odds){ph_probability_of(cfg->edges.items[e].weight, sum), PH_RULE_METADATA}
                    : (ph_odds){ph_probability_of(1, b->edges.count), PH_RULE_EVEN};
    }
    return true;
}
