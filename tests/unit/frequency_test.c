/* Values that follow from frequencies, and graphs too large to ask LLVM about. */
#include "cfg/frequency.h"
#include "cfg/real.h"
#include "support/sanitizers.h"
#include "support/scope.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

#define LARGE 100000U
#define HOTTEST ((uint64_t)1 << 54)

SKIP_SUITE(frequency, under_tsan, "slow, and has one thread");

Test(frequency, reals_round_halves_up)
{
    ph_real third = ph_real_quotient(ph_real_of(1, 0), ph_real_of(3, 0));
    cr_expect_eq(third.digits, 0xaaaaaaaaaaaaaaab);
    cr_expect_eq(third.exponent, -65);
    /* 31 * 1190112520884487201 is 2^65 - 1, so rounding carries into the exponent. */
    ph_real carried = ph_real_product(ph_real_of(31, -10), ph_real_of(1190112520884487201, 0));
    cr_expect_eq(ph_real_truncate(carried), (uint64_t)1 << 55);
    cr_expect_eq(ph_real_truncate(third), 0);
    cr_expect_eq(ph_real_truncate(ph_real_of(1, 64)), UINT64_MAX);
}

Test(frequency, a_count_is_rounded_to_nearest_and_saturates)
{
    const uint64_t frequencies[] = {8, 3, 4, 0, HOTTEST};
    cr_expect_eq(ph_block_count(frequencies, 1, 1), 0);
    cr_expect_eq(ph_block_count(frequencies, 2, 1), 1);
    cr_expect_eq(ph_block_count(frequencies, 1, 1000), 375);
    cr_expect_eq(ph_block_count(frequencies, 3, 1000), 0);
    cr_expect_eq(ph_block_count(frequencies, 4, 0), 0);
    cr_expect_eq(ph_block_count(frequencies, 2, UINT64_MAX), (uint64_t)1 << 63);
    cr_expect_eq(ph_block_count(frequencies, 4, 8191), 8191 * (HOTTEST / 8));
    cr_expect_eq(ph_block_count(frequencies, 4, 8192), UINT64_MAX);
}

Test(frequency, spills_and_copies_weigh_as_often_as_their_block_runs)
{
    const uint64_t frequencies[] = {8, 20};
    cr_expect_eq(ph_frequency_relative(frequencies, 1), 2.5);
    cr_expect_eq(ph_spill_weight(frequencies, 1, false, false), 0);
    cr_expect_eq(ph_spill_weight(frequencies, 1, true, false), 2.5);
    cr_expect_eq(ph_spill_weight(frequencies, 1, false, true), 2.5);
    cr_expect_eq(ph_spill_weight(frequencies, 1, true, true), 5);
    cr_expect_eq(ph_coalescing_benefit(frequencies, 1), 2.5);
}

Test(frequency, setting_one_scales_the_others_named)
{
    uint64_t frequencies[] = {8, 10, 7, UINT64_MAX - 1, 0};
    ph_frequency_set(frequencies, 1, 15, (const uint32_t[]){1, 2, 3}, 3);
    cr_expect_arr_eq(frequencies, ((uint64_t[]){8, 15, 10, UINT64_MAX, 0}), sizeof frequencies);

    ph_frequency_set(frequencies, 4, 6, (const uint32_t[]){2}, 1);
    cr_expect_eq(frequencies[4], 6);
    cr_expect_eq(frequencies[2], 10, "there is no proportion to 0");

    ph_frequency_set(frequencies, 0, 0, NULL, 0);
    cr_expect_eq(ph_block_count(frequencies, 1, 100), 0);
    cr_expect_eq(ph_frequency_relative(frequencies, 1), 0);
}

/* Blocks are added in order, and the edges of each are equally likely. */
static void add_block(ph_cfg *cfg)
{
    cr_assert(PH_PUSH(&cfg->blocks, (ph_block){.edges.first = (uint32_t)cfg->edges.count}));
}

static void add_edge(ph_cfg *cfg, uint32_t target)
{
    if (!PH_PUSH(&cfg->edges, (ph_cfg_edge){.target = target}))
        fail_test("out of memory");
    cfg->blocks.items[cfg->blocks.count - 1].edges.count++;
}

/* No edge leads to block 0, so that stands for none. */
static void add_branch(ph_cfg *cfg, uint32_t first, uint32_t second)
{
    add_block(cfg);
    if (first)
        add_edge(cfg, first);
    if (second)
        add_edge(cfg, second);
}

/* Clears the graph. */
static const uint64_t *frequencies_of(ph_cfg *cfg)
{
    ph_odds *odds = keep_new((cfg->edges.count + 1) * sizeof *odds);
    uint64_t *frequencies = keep_new(cfg->blocks.count * sizeof *frequencies);
    for (size_t block = 0; block < cfg->blocks.count; block++) {
        ph_run edges = cfg->blocks.items[block].edges;
        for (uint32_t i = 0; i < edges.count; i++)
            odds[edges.first + i].probability = ph_probability_of(1, edges.count);
    }
    ph_shape shape;
    cr_assert(ph_shape_find(cfg, &shape));
    cr_assert(ph_frequencies_compute(cfg, &shape, odds, frequencies));
    ph_shape_clear(&shape);
    ph_cfg_clear(cfg);
    return frequencies;
}

static void expect_runs(const uint64_t *frequencies, uint32_t block, double runs)
{
    double found = ph_frequency_relative(frequencies, block);
    if (fabs(found - runs) > runs / 1000)
        fail_test("block %u runs %g times, not %g", block, found, runs);
}

Test(frequency, a_long_chain_of_loops)
{
    ph_cfg cfg = {0};
    for (uint32_t block = 0; block < LARGE; block++)
        add_branch(&cfg, block + 1, block % 2 ? block : 0);
    add_block(&cfg);
    const uint64_t *frequencies = frequencies_of(&cfg);
    for (uint32_t block = 0; block <= LARGE; block++)
        expect_runs(frequencies, block, block % 2 ? 2 : 1);
}

Test(frequency, each_loop_of_a_deep_nest_doubles)
{
    enum { DEPTH = LARGE / 2 };
    ph_cfg cfg = {0};
    for (uint32_t block = 0; block <= DEPTH; block++)
        add_branch(&cfg, block + 1, 0);
    for (uint32_t header = DEPTH; header > 0; header--)
        add_branch(&cfg, header, (uint32_t)cfg.blocks.count + 1);
    add_block(&cfg);
    const uint64_t *frequencies = frequencies_of(&cfg);
    for (uint32_t out = 0; out < DEPTH; out++) {
        uint64_t expected = out < 54 ? HOTTEST >> out : 1;
        uint64_t found = frequencies[DEPTH - out];
        if (found > expected || found < expected - expected / 1000 - 1 || !found)
            fail_test("%u loops out, the frequency is %ju", out, (uintmax_t)found);
    }
}

Test(frequency, many_irreducible_regions)
{
    ph_cfg cfg = {0};
    for (uint32_t fork = 0; fork < LARGE; fork += 3) {
        add_branch(&cfg, fork + 1, fork + 2);
        add_branch(&cfg, fork + 2, fork + 3);
        add_branch(&cfg, fork + 1, fork + 3);
    }
    add_block(&cfg);
    const uint64_t *frequencies = frequencies_of(&cfg);
    for (uint32_t block = 0; block < LARGE; block++)
        expect_runs(frequencies, block, 1);
}

/* A switch to each of the next LARGE blocks. */
static ph_cfg huge_switch(void)
{
    ph_cfg cfg = {0};
    add_block(&cfg);
    for (uint32_t block = 1; block <= LARGE; block++)
        add_edge(&cfg, block);
    return cfg;
}

Test(frequency, a_huge_switch)
{
    ph_cfg cfg = huge_switch();
    for (uint32_t block = 1; block <= LARGE; block++)
        add_branch(&cfg, LARGE + 1, 0);
    add_block(&cfg);
    const uint64_t *frequencies = frequencies_of(&cfg);
    for (uint32_t block = 1; block <= LARGE; block++)
        expect_runs(frequencies, block, 1.0 / LARGE);
    cr_expect_eq(frequencies[LARGE + 1], frequencies[0]);
}

Test(frequency, one_huge_irreducible_ring)
{
    ph_cfg cfg = huge_switch();
    for (uint32_t block = 1; block <= LARGE; block++)
        add_branch(&cfg, block % LARGE + 1, LARGE + 1);
    add_block(&cfg);
    const uint64_t *frequencies = frequencies_of(&cfg);
    for (uint32_t block = 1; block <= LARGE; block++)
        expect_runs(frequencies, block, 2.0 / LARGE);
    cr_expect_eq(frequencies[LARGE + 1], frequencies[0]);
}

Test(frequency, many_exits_from_a_deep_nest_lose_no_mass)
{
    enum { DEPTH = LARGE / 2, INNERMOST = DEPTH + 1, END = INNERMOST + DEPTH + 1 };
    ph_cfg cfg = {0};
    for (uint32_t block = 0; block < INNERMOST; block++)
        add_branch(&cfg, block + 1, 0);
    add_block(&cfg);
    for (uint32_t block = 1; block < END; block++)
        add_edge(&cfg, block);
    for (uint32_t block = INNERMOST + 1; block < END; block++)
        add_branch(&cfg, END, 0);
    add_block(&cfg);
    const uint64_t *frequencies = frequencies_of(&cfg);
    expect_runs(frequencies, END, 1);
    /* It is 2, but a graph like this is approximated. */
    cr_expect_gt(ph_frequency_relative(frequencies, INNERMOST), 1);
    cr_expect_lt(ph_frequency_relative(frequencies, INNERMOST), 2.001);
}
