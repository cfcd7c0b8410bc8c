/* Dominators, loops and cycles against their definitions; and the rules on very large graphs. */
#include "cfg/postdominators.h"
#include "support/expect.h"
#include "support/opt_comparison.h"
#include "support/random_profile.h"
#include "support/sanitizers.h"

#include <criterion/criterion.h>

static void add_block(ph_cfg *cfg, unsigned facts)
{
    ph_block block = {.name = "", .facts = facts, .edges.first = (uint32_t)cfg->edges.count};
    if (!PH_PUSH(&cfg->blocks, block))
        fail_test("out of memory");
}

/* From the last block. */
static void add_edge(ph_cfg *cfg, uint32_t target)
{
    if (!PH_PUSH(&cfg->edges, (ph_cfg_edge){.target = target}))
        fail_test("out of memory");
    cfg->blocks.items[cfg->blocks.count - 1].edges.count++;
}

static bool has(uint32_t set, uint32_t block)
{
    return set >> block & 1;
}

/* The set of blocks on paths from `start` that keep clear of `avoided`, which may be 31 for none.
 */
static uint32_t reach(const ph_digraph *flow, uint32_t start, uint32_t avoided)
{
    uint32_t set = start == avoided ? 0 : 1U << start;
    for (uint32_t before = 0; before != set;) {
        before = set;
        for (uint32_t block = 0; block < flow->count; block++) {
            for (uint32_t e = flow->first[block]; has(set, block) && e < flow->first[block + 1];
                 e++)
                set |= 1U << flow->to[e] & ~(1U << avoided);
        }
    }
    return set;
}

enum { NOTHING = 31 };

static void check_pairs_from(const ph_shape *shape, const ph_components *cycles,
                             const ph_tree *post, uint32_t a)
{
    const ph_digraph *flow = &shape->successors;
    uint32_t live = reach(flow, 0, NOTHING), dominated = live & ~reach(flow, 0, a);
    uint32_t latches = 0, roots = 0;
    for (uint32_t b = 0; b < flow->count; b++) {
        for (uint32_t e = flow->first[b]; e < flow->first[b + 1]; e++)
            latches |= (uint32_t)(flow->to[e] == a && has(dominated, b)) << b;
        roots |= (uint32_t)(flow->first[b] == flow->first[b + 1]) << b;
    }
    bool all_end = true;
    for (uint32_t b = 0; b < flow->count; b++)
        all_end &= (reach(flow, b, NOTHING) & roots) != 0;
    for (uint32_t b = 0; b < flow->count; b++) {
        uint32_t onward = reach(flow, b, a);
        bool in_loop = latches && has(live, b) && (a == b || onward & latches);
        bool in_cycle = has(reach(flow, a, NOTHING), b) && has(reach(flow, b, NOTHING), a);
        if (ph_tree_covers(&shape->dominators, a, b) != has(dominated, b))
            fail_test("wrong on whether %u dominates %u", a, b);
        if (ph_loop_contains(shape, a, b) != in_loop)
            fail_test("wrong on whether the loop of %u has %u", a, b);
        if ((cycles->component[a] == cycles->component[b]) != in_cycle)
            fail_test("wrong on whether %u and %u are in one cycle", a, b);
        if (all_end && ph_tree_covers(post, a, b) != !(onward & roots))
            fail_test("wrong on whether %u post-dominates %u", a, b);
    }
}

Test(cfg_shape, agrees_with_the_definitions_on_random_graphs)
{
    random_source random = {5};
    for (int round = 0; round < 500; round++) {
        ph_cfg cfg = {0};
        uint32_t count = 1 + (uint32_t)random_below(&random, 16);
        for (uint32_t block = 0; block < count; block++) {
            add_block(&cfg, 0);
            if (block + 1 < count && random_below(&random, 6))
                add_edge(&cfg, block + 1);
            while (count > 1 && random_below(&random, 5) < 2)
                add_edge(&cfg, 1 + (uint32_t)random_below(&random, count - 1));
        }
        ph_shape shape;
        ph_components cycles;
        ph_tree post;
        if (!ph_shape_find(&cfg, &shape) ||
            !ph_components_find(&shape.successors, &shape.predecessors, &cycles) ||
            !ph_postdominators_find(&shape, &cycles, &post))
            fail_test("out of memory");
        expect_count(post.size[count], count + 1);
        for (uint32_t block = 0; block < count; block++)
            check_pairs_from(&shape, &cycles, &post, block);
        ph_tree_clear(&post);
        ph_components_clear(&cycles);
        ph_shape_clear(&shape);
        ph_cfg_clear(&cfg);
    }
}

enum { MANY = 100000, HALF = MANY / 2 };

/* Each of these gives block `b`, from 1 to MANY, its edges. Block MANY + 1 is a cold exit. */
static void chain(ph_cfg *cfg, uint32_t b)
{
    add_edge(cfg, b + 1);
    add_edge(cfg, b + 1);
}

static void loops_in_a_row(ph_cfg *cfg, uint32_t b)
{
    cfg->blocks.items[b].facts = PH_HAS_COLD_CALL;
    add_edge(cfg, b);
    add_edge(cfg, b + 1);
}

static void deep_nest(ph_cfg *cfg, uint32_t b)
{
    cfg->blocks.items[b].facts = b > HALF ? PH_HAS_COLD_CALL : 0;
    add_edge(cfg, b + 1);
    if (b > HALF)
        add_edge(cfg, MANY + 1 - b);
}

static void deep_nest_left_from_everywhere(ph_cfg *cfg, uint32_t b)
{
    deep_nest(cfg, b);
    add_edge(cfg, MANY + 1);
}

static void huge_switch(ph_cfg *cfg, uint32_t b)
{
    for (uint32_t target = b == 1 ? 2 : MANY + 1; target <= MANY + 1; target++)
        add_edge(cfg, target);
}

static void endless_loops_off_a_chain(ph_cfg *cfg, uint32_t b)
{
    add_edge(cfg, b > HALF ? b : HALF + b);
    if (b < HALF)
        add_edge(cfg, b + 1);
}

static void two_way_ladder(ph_cfg *cfg, uint32_t b)
{
    add_edge(cfg, b == 1 ? MANY : b - 1);
    add_edge(cfg, b + 1);
}

Test(cfg_shape, both_rule_sets_decide_huge_graphs)
{
    skip_under_tsan("slow, and has one thread");
    void (*const shapes[])(ph_cfg *, uint32_t) = {chain,         loops_in_a_row,
                                                  deep_nest,     deep_nest_left_from_everywhere,
                                                  huge_switch,   endless_loops_off_a_chain,
                                                  two_way_ladder};
    for (size_t i = 0; i < PH_LENGTH(shapes); i++) {
        ph_cfg cfg = {0};
        add_block(&cfg, 0);
        add_edge(&cfg, 1);
        for (uint32_t block = 1; block <= MANY; block++) {
            add_block(&cfg, 0);
            shapes[i](&cfg, block);
        }
        add_block(&cfg, PH_HAS_COLD_CALL);
        for (ph_rules rules = PH_RULES_LLVM22; rules <= PH_RULES_CLASSIC; rules++) {
            const ph_odds *odds = odds_of(&cfg, rules);
            size_t off = 0;
            for (uint32_t block = 0; block <= MANY; block++) {
                ph_run edges = cfg.blocks.items[block].edges;
                uint64_t sum = 0;
                for (uint32_t e = 0; e < edges.count; e++)
                    sum += odds[edges.first + e].probability;
                off += sum + edges.count < PH_CERTAIN || sum > PH_CERTAIN + edges.count;
            }
            cr_expect_eq(off, 0, "in shape %zu, %zu blocks' edges do not add up", i, off);
        }
        ph_cfg_clear(&cfg);
    }
}
