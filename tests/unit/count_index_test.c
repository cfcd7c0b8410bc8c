/* An index of counts that follows merges gives the answers that are computed from nothing. */
#include "profiles.h"

#include "query/count_index.h"
#include "support/indexed.h"
#include "support/random_profile.h"

enum { SEEDS = 64, MERGES = 12 };

/* Returns the index, or else a new one. */
static ph_count_index *merge_watched(ph_profile *into, ph_count_index *index,
                                     const ph_weighted_profile *parts, size_t count)
{
    ph_count_index_watch(index, into);
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(ph_profile_merge_weighted(into, &parts[i], 1, NULL), PH_OK);
    if (ph_count_index_update(index, into))
        return index;
    ph_count_index_free(index);
    return ph_count_index_new(into);
}

/* Returns how many records the update has read. */
static uint64_t expect_follows(const char *first, const char *second)
{
    ph_profile *profile = first ? profile_of(first) : ph_profile_new();
    ph_profile *added = profile_of(second);
    ph_count_index *index = ph_count_index_new(profile);
    index = merge_watched(profile, index, &(ph_weighted_profile){added, {1, 1}}, 1);
    expect_index_agrees(profile, index, second);
    uint64_t read = ph_count_index_updated_records(index);
    ph_count_index_free(index);
    ph_profile_free(added);
    ph_profile_free(profile);
    return read;
}

Test(count_index, a_call_falls_when_its_inlinee_gets_an_earlier_line)
{
    expect_count(expect_follows("f:900:0\n 1: g:900\n  5: 900\nh:50:0\n 1: 50 g:50\n",
                                "f:1:0\n 1: g:1\n  2: 1\n"),
                 1);
}

Test(count_index, a_call_to_a_context_is_listed_once_whichever_side_counts_more)
{
    const char *both = "[f]:9:0\n 1: 9 g:5\n[f:1 @ g]:5:5\n 1: 5\n";
    expect_count(expect_follows(both, "[f]:1:0\n 1: 1 g:1\n"), 1);
    expect_count(expect_follows(both, "[f:1 @ g]:1:1\n 1: 1\n"), 1);
    expect_count(expect_follows(both, "[f]:1:0\n 2: 1 h:1\n[f:2 @ h]:1:1\n 1: 1\n"), 2);
}

Test(count_index, the_lines_of_a_superseded_variant_leave_the_summary)
{
    expect_count(expect_follows("[f:1 @ g]:5:1\n 1: 2\n 7: 3\n !CFGChecksum: 1\n"
                                "[g]:1:1\n 1: 1\n !CFGChecksum: 1\n",
                                "[f:1 @ g]:6:0\n 2: 6\n !CFGChecksum: 2\n"),
                 1);
}

Test(count_index, a_saturated_sum_of_contexts_is_computed_again)
{
    expect_count(expect_follows("[f:1 @ g]:5:1\n 1: 9\n !CFGChecksum: 1\n"
                                "[g]:1:1\n 1: 18446744073709551610\n !CFGChecksum: 1\n",
                                "[f:1 @ g]:6:0\n 1: 1\n !CFGChecksum: 2\n"),
                 1);
}

Test(count_index, an_index_of_no_records_is_replaced_when_contexts_come)
{
    expect_count(expect_follows(NULL, "[f:1 @ g]:5:1\n 1: 9\n[g]:1:1\n 1: 1\n"), 0);
}

Test(count_index, follows_random_merges)
{
    static const ph_weight weights[] = {{1, 1}, {1, 1}, {1, 3}, {0, 1}, {271, 100}, {100000, 1}};
    size_t followed = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        random_source source = {seed};
        random_mode mode = seed / RANDOM_KINDS % 2 ? RANDOM_CONFLICTING : RANDOM_AGREEING;
        ph_profile *profile = ph_profile_new();
        ph_count_index *index = ph_count_index_new(profile);
        for (size_t step = 0; step < MERGES; step++) {
            ph_profile *fragments[2];
            ph_weighted_profile parts[2];
            for (size_t i = 0; i < COUNT_OF(parts); i++) {
                char *text = random_profile(&source, (random_kind)(seed % RANDOM_KINDS), mode);
                fragments[i] = profile_of(keep_with(text, free));
                parts[i] = (ph_weighted_profile){fragments[i],
                                                 weights[random_below(&source, COUNT_OF(weights))]};
            }
            index = merge_watched(profile, index, parts, 1 + random_below(&source, 2));
            followed += ph_count_index_updated_records(index) > 0;
            expect_index_agrees(profile, index, format("seed %" PRIu64 ", step %zu", seed, step));
            for (size_t i = 0; i < COUNT_OF(parts); i++)
                ph_profile_free(fragments[i]);
        }
        ph_count_index_free(index);
        ph_profile_free(profile);
    }
    cr_expect_gt(followed, SEEDS * MERGES / 2);
}
