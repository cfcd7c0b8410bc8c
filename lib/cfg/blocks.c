#include "cfg/blocks.h"

#include <stdlib.h>

typedef struct {
    uint32_t edges;    /* that lead to it from the branch at hand */
    uint64_t executed; /* how often the branch went there */
} destination;

typedef struct {
    ph_blocks *blocks;
    const ph_shape *shape;
    destination *destinations; /* by block */
} steering;

/* Only then do a block's samples count the branch's edges to it. */
static bool is_only_reached_from_here(const steering *s, uint32_t target)
{
    const uint32_t *first = s->shape->predecessors.first;
    return first[target + 1] - first[target] == s->destinations[target].edges;
}

static bool tells_its_edges(const steering *s, uint32_t target)
{
    return is_only_reached_from_here(s, target) &&
           s->blocks->measured[target].sampling != PH_UNTRACEABLE;
}

/* False if the samples do not tell. */
static bool count_destinations(steering *s, uint32_t block, const uint32_t *targets, uint32_t count)
{
    const ph_measurement *measured = s->blocks->measured;
    uint32_t open_edges = 0;
    uint32_t open = PH_NONE;
    ph_uint128 told = 0;
    bool any = false;
    bool all_sampled = true;
    for (uint32_t i = 0; i < count; i++) {
        destination *to = &s->destinations[targets[i]];
        to->executed = measured[targets[i]].samples;
        all_sampled &= measured[targets[i]].sampling == PH_SAMPLED;
        any |= to->executed > 0;
        if (tells_its_edges(s, targets[i])) {
            told += to->executed / to->edges;
        } else {
            open_edges++;
            open = targets[i];
        }
    }
    if (open == PH_NONE)
        return any;
    /* A join or a loop's header also counts other edges. One such gets what the others leave. */
    if (open_edges < count && open_edges == s->destinations[open].edges &&
        measured[block].sampling == PH_SAMPLED) {
        uint64_t rest =
            told < measured[block].samples ? measured[block].samples - (uint64_t)told : 0;
        bool bounded = measured[open].sampling != PH_UNTRACEABLE && measured[open].samples < rest;
        s->destinations[open].executed = bounded ? measured[open].samples : rest;
        return told || s->destinations[open].executed;
    }
    return any && all_sampled;
}

/* What was never sampled may still run, and so counts once. */
static double weight_of(const destination *to)
{
    return (double)ph_count_max(to->executed, 1) / to->edges;
}

static void steer(steering *s, uint32_t block)
{
    ph_run edges = s->blocks->cfg->blocks.items[block].edges;
    const uint32_t *targets = s->shape->successors.to + edges.first;
    for (uint32_t i = 0; i < edges.count; i++)
        s->destinations[targets[i]].edges++;
    if (count_destinations(s, block, targets, edges.count)) {
        double sum = 0;
        for (uint32_t i = 0; i < edges.count; i++)
            sum += weight_of(&s->destinations[targets[i]]);
        for (uint32_t i = 0; i < edges.count; i++) {
            double share = weight_of(&s->destinations[targets[i]]) / sum;
            s->blocks->odds[edges.first + i] =
                (ph_odds){(uint32_t)((uint64_t)(share * 2 * PH_CERTAIN + 1) / 2), PH_RULE_SAMPLES};
        }
    }
    for (uint32_t i = 0; i < edges.count; i++)
        s->destinations[targets[i]].edges = 0;
}

static bool steer_by_samples(ph_blocks *blocks, const ph_shape *shape)
{
    const ph_cfg *cfg = blocks->cfg;
    steering s = {blocks, shape, calloc(cfg->blocks.count, sizeof *s.destinations)};
    for (uint32_t block = 0; s.destinations && block < cfg->blocks.count; block++) {
        /* In sparse samples, an exception would seem as likely as a return. */
        if (cfg->blocks.items[block].edges.count > 1 &&
            cfg->blocks.items[block].terminator != PH_ENDS_INVOKE)
            steer(&s, block);
    }
    bool allocated = s.destinations != NULL;
    free(s.destinations);
    return allocated;
}

bool ph_blocks_compute(ph_blocks *blocks, ph_rules rules)
{
    const ph_cfg *cfg = blocks->cfg;
    blocks->odds = calloc(cfg->edges.count + 1, sizeof *blocks->odds);
    blocks->frequencies = calloc(cfg->blocks.count, sizeof *blocks->frequencies);
    ph_shape shape;
    bool computed = ph_shape_find(cfg, &shape) && blocks->odds && blocks->frequencies &&
                    ph_odds_compute(cfg, &shape, rules, blocks->odds) &&
                    (!blocks->measured || steer_by_samples(blocks, &shape)) &&
                    ph_frequencies_compute(cfg, &shape, blocks->odds, blocks->frequencies);
    ph_shape_clear(&shape);
    return computed;
}

void ph_blocks_clear(ph_blocks *blocks)
{
    free(blocks->measured);
    free(blocks->odds);
    free(blocks->frequencies);
    *blocks = (ph_blocks){0};
}
