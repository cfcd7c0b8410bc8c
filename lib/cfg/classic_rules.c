/* classic_rules.c: LLVM's rules of 2013, where the first that applies decides a block. */
#include "cfg/rules.h"

#include <stdlib.h>

/* Marks of blocks from which every path is known to end that way. */
enum { ENDS_UNREACHABLE = 1 << 0, RUNS_COLD_CALL = 1 << 1 };

enum { ALMOST_ALWAYS = (1 << 20) - 1, LEAST_RARE_WEIGHT = 1, LEAST_COMMON_WEIGHT = 16 };

typedef struct {
    const ph_shape *shape;
    const uint8_t *marks;
    uint32_t number;
    const ph_block *block;
    const ph_cfg_edge *edges; /* the block's own, as are the odds */
    ph_odds *odds;
} branch;

/* The edges of a class split its weight. */
typedef struct {
    uint32_t weight;
    uint32_t least;
    uint32_t edges;
} edge_class;

static uint32_t share_of(edge_class class)
{
    return (uint32_t)ph_count_max(class.edges ? class.weight / class.edges : 0, class.least);
}

static bool apply_mark(branch b, unsigned mark, ph_rule rule, uint32_t marked, uint32_t others)
{
    uint32_t count = b.block->edges.count;
    edge_class rare = {marked, LEAST_RARE_WEIGHT, 0};
    for (uint32_t i = 0; i < count; i++)
        rare.edges += (b.marks[b.edges[i].target] & mark) != 0;
    if (!rare.edges)
        return false;
    edge_class common = {others, LEAST_COMMON_WEIGHT, count - rare.edges};
    for (uint32_t i = 0; i < count; i++)
        b.odds[i] = (ph_odds){share_of(b.marks[b.edges[i].target] & mark ? rare : common), rule};
    ph_odds_from_weights(b.odds, count);
    return true;
}

static bool apply_metadata(branch b)
{
    if (!(b.block->facts & PH_HAS_WEIGHTS) ||
        (b.block->terminator != PH_ENDS_BRANCH && b.block->terminator != PH_ENDS_SWITCH))
        return false;
    uint32_t count = b.block->edges.count, most = UINT32_MAX / count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t weight = b.edges[i].weight;
        b.odds[i] = (ph_odds){weight < 1 ? 1 : weight > most ? most : weight, PH_RULE_METADATA};
    }
    ph_odds_from_weights(b.odds, count);
    return true;
}

typedef enum { GOES_BACK, STAYS, EXITS } loop_edge;

static loop_edge loop_edge_of(branch b, uint32_t edge)
{
    uint32_t loop = b.shape->loop[b.number], target = b.edges[edge].target;
    return target == loop ? GOES_BACK : ph_loop_contains(b.shape, loop, target) ? STAYS : EXITS;
}

static bool apply_loop(branch b)
{
    if (b.shape->loop[b.number] == PH_NONE)
        return false;
    edge_class classes[] = {[GOES_BACK] = {124, LEAST_COMMON_WEIGHT, 0},
                            [STAYS] = {124, LEAST_COMMON_WEIGHT, 0},
                            [EXITS] = {4, LEAST_RARE_WEIGHT, 0}};
    uint32_t count = b.block->edges.count;
    for (uint32_t i = 0; i < count; i++)
        classes[loop_edge_of(b, i)].edges++;
    for (uint32_t i = 0; i < count; i++)
        b.odds[i] = (ph_odds){share_of(classes[loop_edge_of(b, i)]), PH_RULE_LOOP};
    ph_odds_from_weights(b.odds, count);
    return true;
}

static void decide(branch b)
{
    if (apply_mark(b, ENDS_UNREACHABLE, PH_RULE_UNREACHABLE, 1, ALMOST_ALWAYS) ||
        apply_metadata(b) || apply_mark(b, RUNS_COLD_CALL, PH_RULE_COLD_CALL, 4, 64) ||
        apply_loop(b) || ph_apply_comparison_rules(b.block, PH_RULES_CLASSIC, b.odds))
        return;
    if (b.block->terminator == PH_ENDS_INVOKE)
        ph_odds_of_pair(b.odds, PH_RULE_INVOKE, ALMOST_ALWAYS, 1);
}

static uint8_t marks_of(const ph_cfg *cfg, const ph_block *block, const uint8_t *marks)
{
    uint8_t own = block->edges.count ? ENDS_UNREACHABLE | RUNS_COLD_CALL : 0;
    for (uint32_t i = 0; i < block->edges.count; i++)
        own &= marks[cfg->edges.items[block->edges.first + i].target];
    if (block->terminator == PH_ENDS_UNREACHABLE)
        own |= ENDS_UNREACHABLE;
    if (block->facts & PH_HAS_COLD_CALL)
        own |= RUNS_COLD_CALL;
    return own;
}

bool ph_apply_classic_rules(const ph_cfg *cfg, const ph_shape *shape, ph_odds *odds)
{
    uint8_t *marks = calloc(cfg->blocks.count, sizeof *marks);
    if (!marks)
        return false;
    /* One pass in post-order, so the target of a back edge has no marks yet. */
    for (uint32_t i = shape->search.reached; i-- > 0;) {
        uint32_t number = shape->search.reverse_postorder[i];
        const ph_block *block = &cfg->blocks.items[number];
        uint32_t first = block->edges.first;
        if (block->edges.count > 1)
            decide((branch){shape, marks, number, block, cfg->edges.items + first, odds + first});
        marks[number] = marks_of(cfg, block, marks);
    }
    free(marks);
    return true;
}
