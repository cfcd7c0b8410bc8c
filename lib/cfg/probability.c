#include "cfg/probability.h"

#include "cfg/rules.h"

bool ph_odds_compute(const ph_cfg *cfg, const ph_shape *shape, ph_rules rules, ph_odds *odds)
{
    for (size_t block = 0; block < cfg->blocks.count; block++) {
        ph_run edges = cfg->blocks.items[block].edges;
        for (uint32_t i = 0; i < edges.count; i++)
            odds[edges.first + i] = (ph_odds){ph_probability_of(1, edges.count), PH_RULE_EVEN};
    }
    return rules == PH_RULES_CLASSIC ? ph_apply_classic_rules(cfg, shape, odds)
                                     : ph_apply_llvm22_rules(cfg, shape, odds);
}

uint32_t ph_hot_successor(const ph_cfg *cfg, const ph_odds *odds, uint32_t block)
{
    ph_run edges = cfg->blocks.items[block].edges;
    uint32_t end = edges.first + edges.count;
    /* Only a target with a majority can be hot, and Boyer and Moore's vote finds that one. */
    uint32_t leader = PH_NONE;
    int64_t lead = 0;
    for (uint32_t i = edges.first; i < end; i++) {
        int64_t votes = odds[i].probability;
        lead += cfg->edges.items[i].target == leader ? votes : -votes;
        if (lead < 0) {
            leader = cfg->edges.items[i].target;
            lead = -lead;
        }
    }
    uint64_t sum = 0;
    for (uint32_t i = edges.first; i < end; i++)
        sum += cfg->edges.items[i].target == leader ? odds[i].probability : 0;
    return sum > ph_probability_of(4, 5) ? leader : PH_NONE;
}
