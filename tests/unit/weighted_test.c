/* ph_profile_merge_weighted() and ph_profile_copy(). */
#include "profiles.h"

#include "support/random_profile.h"

enum { SEEDS = 120, PARTS = 4 };

static void expect_sum(const ph_weighted_profile *parts, size_t count, const char *expected)
{
    ph_profile *sum = ph_profile_new();
    cr_assert_eq(ph_profile_merge_weighted(sum, parts, count, NULL), PH_OK);
    expect_profile(sum, expected);
    ph_profile_free(sum);
}

#define EXPECT_SUM(expected, ...)                                                                  \
    expect_sum((ph_weighted_profile[]){__VA_ARGS__},                                               \
               COUNT_OF(((ph_weighted_profile[]){__VA_ARGS__})), expected)

Test(weighted, each_count_is_rounded_once_with_halves_up)
{
    ph_profile *a = profile_of("f:5:1\n 1: 1 g:3\n");
    ph_profile *b = profile_of("h:7:0\n 1: 7\nf:1:1\n 1: 1\n");
    EXPECT_SUM("f:3:1\n 1: 1 g:2\n", {a, {1, 2}});
    EXPECT_SUM("f:2:1\n 1: 1 g:1\nh:1:0\n 1: 1\n", {a, {1, 3}}, {b, {1, 6}});
    EXPECT_SUM("f:15:3\n 1: 3 g:9\n", {a, {3, 1}}, {b, {0, 1}});
    ph_profile_free(a);
    ph_profile_free(b);
}

Test(weighted, a_large_weight_saturates)
{
    ph_profile *part = profile_of("f:5:0\n 1: 1\n");
    ph_profile *sum = ph_profile_copy(part);
    cr_expect_not(ph_profile_saturated(sum));
    cr_assert_eq(
        ph_profile_merge_weighted(sum, &(ph_weighted_profile){part, {UINT64_MAX, 2}}, 1, NULL),
        PH_OK);
    cr_expect(ph_profile_saturated(sum));
    expect_profile(sum, "f:" LARGEST ":0\n 1: 9223372036854775809\n");
    expect_profile(part, "f:5:0\n 1: 1\n");
    ph_profile_free(sum);
    ph_profile_free(part);
}

Test(weighted, a_refusal_leaves_the_profile_as_it_was)
{
    ph_profile *flat = profile_of("f:1:0\n 1: 1\n");
    ph_profile *contexts = profile_of("[f]:1:0\n 1: 1\n");
    ph_profile *sum = ph_profile_new();
    ph_weighted_profile parts[] = {{contexts, {1, 1}}, {flat, {1, 1}}};
    cr_expect_eq(ph_profile_merge_weighted(sum, parts, 2, NULL), PH_EKIND);
    parts[1] = (ph_weighted_profile){contexts, {1, 0}};
    cr_expect_eq(ph_profile_merge_weighted(sum, parts, 2, NULL), PH_EUNSUPPORTED);
    expect_profile(sum, "");
    expect_count(ph_profile_flags(sum), 0);
    ph_profile_free(sum);
    ph_profile_free(contexts);
    ph_profile_free(flat);
}

/* A part with the whole weight n is cut into two with fractional weights that add up to n. */
Test(weighted, weights_that_add_up_to_a_whole_number_equal_so_many_merges)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        random_source source = {seed};
        ph_profile *expected = ph_profile_new();
        ph_profile *profiles[PARTS];
        ph_weighted_profile parts[2 * PARTS];
        size_t order[2 * PARTS];
        random_order(&source, order, COUNT_OF(order));
        for (size_t i = 0; i < PARTS; i++) {
            char *text =
                random_profile(&source, (random_kind)(seed % RANDOM_KINDS), RANDOM_AGREEING);
            profiles[i] = profile_of(keep_with(text, free));
            uint64_t times = 1 + random_below(&source, 3);
            uint64_t unit = 1 + random_below(&source, 9);
            uint64_t cut = random_below(&source, times * unit + 1);
            parts[order[2 * i]] = (ph_weighted_profile){profiles[i], {cut, unit}};
            parts[order[2 * i + 1]] =
                (ph_weighted_profile){profiles[i], {times * unit - cut, unit}};
            while (times--)
                cr_assert_eq(ph_profile_merge(expected, profiles[i], NULL), PH_OK);
        }
        ph_profile *sum = ph_profile_new();
        cr_assert_eq(ph_profile_merge_weighted(sum, parts, COUNT_OF(parts), NULL), PH_OK);
        cr_assert(blobs_equal(written(sum, PH_FORMAT_EXTBINARY, 0),
                              written(expected, PH_FORMAT_EXTBINARY, 0)),
                  "seed %" PRIu64, seed);
        for (size_t i = 0; i < PARTS; i++)
            ph_profile_free(profiles[i]);
        ph_profile_free(expected);
        ph_profile_free(sum);
    }
}
