/* llvm22_rules.c: metadata, then estimated weights, then comparisons. */
#include "cfg/rarity.h"
#include "cfg/rules.h"

#include <stdlib.h>

enum { ASSUMED_TRIPS = 31 };

/* One block's part of each array. */
typedef struct {
    uint32_t count;
    const ph_cfg_edge *edges;
    const ph_edge_estimate *estimates;
    ph_odds *odds;
} branch;

/* Makes the sum of the weights fit in 32 bits. None of those that it divides falls below `least`.
 */
static void shrink_weights(branch b, uint32_t least)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < b.count; i++)
        sum += b.odds[i].probability;
    for (uint32_t i = 0; sum > UINT32_MAX && i < b.count; i++)
        b.odds[i].probability =
            (uint32_t)ph_count_max(b.odds[i].probability / (sum / UINT32_MAX + 1), least);
}

static bool is_impossible(branch b, uint32_t edge)
{
    return b.estimates[edge].rarity == PH_RARITY_NEVER;
}

/* Metadata does not make an impossible edge likely: its share goes to the `possible` ones. */
static void starve_impossible_edges(branch b, uint32_t possible)
{
    uint64_t had = 0, gets = PH_CERTAIN;
    for (uint32_t i = 0; i < b.count; i++) {
        if (!is_impossible(b, i)) {
            had += b.odds[i].probability;
        } else if (b.odds[i].probability > 0) {
            b.odds[i] = (ph_odds){1, PH_RULE_UNREACHABLE};
            gets--;
        }
    }
    ph_weight growth = {gets, had < PH_CERTAIN ? had : PH_CERTAIN};
    for (uint32_t i = 0; i < b.count; i++) {
        if (!is_impossible(b, i))
            b.odds[i].probability =
                (uint32_t)(had ? ph_count_scale(b.odds[i].probability, growth) : gets / possible);
    }
}

static void apply_metadata(branch b)
{
    uint32_t possible = 0;
    for (uint32_t i = 0; i < b.count; i++)
        possible += !is_impossible(b, i);
    for (uint32_t i = 0; i < b.count; i++)
        b.odds[i] = (ph_odds){possible ? b.edges[i].weight : 1, PH_RULE_METADATA};
    shrink_weights(b, 0);
    ph_odds_from_weights(b.odds, b.count);
    if (possible > 0 && possible < b.count)
        starve_impossible_edges(b, possible);
}

/* The weight, and its cause: PH_RULE_EVEN if nothing is known of the edge. */
static ph_odds weigh(branch b, uint32_t edge)
{
    static const ph_odds by_rarity[] = {[PH_RARITY_NEVER] = {0, PH_RULE_UNREACHABLE},
                                        [PH_RARITY_NORETURN] = {1, PH_RULE_UNREACHABLE},
                                        [PH_RARITY_UNWIND] = {1, PH_RULE_INVOKE},
                                        [PH_RARITY_COLD] = {0xffff, PH_RULE_COLD_CALL},
                                        [PH_RARITY_UNKNOWN] = {0xfffff, PH_RULE_EVEN}};
    ph_odds weight = by_rarity[b.estimates[edge].rarity];
    uint32_t divisor = b.estimates[edge].leaves_loop ? ASSUMED_TRIPS : 1;
    if (b.edges[edge].unlikely)
        divisor *= 2;
    if (weight.probability > 0)
        weight.probability = (uint32_t)ph_count_max(weight.probability / divisor, 1);
    if (divisor > 1 && weight.rule == PH_RULE_EVEN)
        weight.rule = PH_RULE_LOOP;
    return weight;
}

static bool apply_estimates(branch b)
{
    ph_odds lightest = {UINT32_MAX, PH_RULE_EVEN};
    bool any_possible = false;
    for (uint32_t i = 0; i < b.count; i++) {
        ph_odds weight = weigh(b, i);
        lightest = weight.probability < lightest.probability ? weight : lightest;
        any_possible |= weight.probability > 0;
    }
    if (lightest.rule == PH_RULE_EVEN || !any_possible)
        return false;
    for (uint32_t i = 0; i < b.count; i++) {
        b.odds[i] = weigh(b, i);
        /* An ordinary edge is likely for the reason that the lightest one is not. */
        if (b.odds[i].rule == PH_RULE_EVEN)
            b.odds[i].rule = lightest.rule;
    }
    shrink_weights(b, 1);
    ph_odds_from_weights(b.odds, b.count);
    return true;
}

bool ph_apply_llvm22_rules(const ph_cfg *cfg, const ph_shape *shape, ph_odds *odds)
{
    ph_edge_estimate *estimates = calloc(cfg->edges.count + 1, sizeof *estimates);
    bool estimated = estimates && ph_rarities_estimate(cfg, shape, estimates);
    for (uint32_t i = 0; estimated && i < shape->search.reached; i++) {
        const ph_block *block = &cfg->blocks.items[shape->search.preorder[i]];
        if (block->edges.count < 2)
            continue;
        uint32_t first = block->edges.first;
        branch b = {block->edges.count, cfg->edges.items + first, estimates + first, odds + first};
        if (block->facts & PH_HAS_WEIGHTS)
            apply_metadata(b);
        else if (!apply_estimates(b))
            ph_apply_comparison_rules(block, PH_RULES_LLVM22, b.odds);
    }
    free(estimates);
    return estimated;
}
