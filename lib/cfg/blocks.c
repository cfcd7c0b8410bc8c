#include "cfg/blocks.h"

#include <stdlib.h>

typedef struct {
    uint32_t edges;    /* that lead to it from the branch at hand */
    uint64_t executed; /* how often the branch went there */
} destination;

typedef struct {
    uint64_t entered; /* by the samples on the way to it */
    uint32_t exits;
} loop_flow;

typedef struct {
    ph_blocks *blocks;
    const ph_shape *shape;
    destination *destinations; /* by block */
    loop_flow *loops;          /* by header */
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

static bool leaves_loop(const ph_shape *shape, uint32_t block, uint32_t target)
{
    return shape->loop[block] != PH_NONE && !ph_loop_contains(shape, shape->loop[block], target);
}

/* A loop is entered about as often as the least sampled block above it runs. A larger count there
 * is that of a line which the compiler has copied out of the loop. */
static void survey_loops(steering *s, uint64_t *reaching)
{
    const ph_shape *shape = s->shape;
    for (uint32_t i = 0; i < shape->search.reached; i++) {
        uint32_t block = shape->search.preorder[i];
        uint32_t above = shape->dominators.parent[block];
        uint64_t inherited = above == PH_NONE ? s->blocks->entry_count
                             : leaves_loop(shape, above, block)
                                 ? s->loops[shape->loop[above]].entered
                                 : reaching[above];
        uint64_t own = s->blocks->measured[block].samples;
        s->loops[block].entered = inherited;
        reaching[block] = own && (own < inherited || shape->loop[block] == block) ? own : inherited;
        for (uint32_t e = shape->successors.first[block]; e < shape->successors.first[block + 1];
             e++) {
            if (leaves_loop(shape, block, shape->successors.to[e]))
                s->loops[shape->loop[block]].exits++;
        }
    }
}

/* An exit runs seldom, and so tends to have no samples. But what enters a loop also leaves it. */
static bool count_unsampled_exit(steering *s, uint32_t block, const uint32_t *targets)
{
    const ph_measurement *measured = s->blocks->measured;
    bool second_leaves = leaves_loop(s->shape, block, targets[1]);
    uint32_t out = targets[second_leaves];
    uint32_t stay = targets[!second_leaves];
    if (leaves_loop(s->shape, block, targets[0]) == second_leaves ||
        (tells_its_edges(s, out) && measured[out].samples))
        return false;
    loop_flow loop = s->loops[s->shape->loop[block]];
    uint64_t leaving = loop.entered / ph_count_max(loop.exits, 1);
    uint64_t staying = tells_its_edges(s, stay) ? measured[stay].samples : 0;
    if (!staying && !measured[block].samples)
        return false;
    s->destinations[out].executed = leaving;
    s->destinations[stay].executed =
        staying ? staying : ph_count_less(measured[block].samples, leaving);
    return true;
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
    if ((edges.count == 2 && count_unsampled_exit(s, block, targets)) ||
        count_destinations(s, block, targets, edges.count)) {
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
    steering s = {blocks, shape, calloc(cfg->blocks.count, sizeof *s.destinations),
                  calloc(cfg->blocks.count, sizeof *s.loops)};
    uint64_t *reaching = calloc(cfg->blocks.count, sizeof *reaching);
    bool allocated = s.destinations && s.loops && reaching;
    if (allocated)
        survey_loops(&s, reaching);
    for (uint32_t block = 0; allocated && block < cfg->blocks.count; block++) {
        /* In sparse samples, an exception would seem as likely as a return. */
        if (cfg->blocks.items[block].edges.count > 1 &&
            cfg->blocks.items[block].terminator != PH_ENDS_INVOKE)
            steer(&s, block);
    }
    free(reaching);
    free(s.loops);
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
