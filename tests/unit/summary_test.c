/* The summary and the hot function list. */
#include "profiles.h"

static ph_summary summary_of(const char *text)
{
    ph_profile *profile = profile_of(text);
    ph_summary summary;
    cr_assert_eq(ph_summary_compute(profile, &summary, NULL), PH_OK);
    ph_profile_free(profile);
    return summary;
}

Test(summary, counts_every_line_and_only_lines)
{
    ph_summary summary = summary_of("f:1:7\n 1: 10 g:500\n 2: 0\n 3: g:900\n  1: 30\ng:1:9\n");
    cr_expect_eq(summary.functions, 2);
    cr_expect_eq(summary.max_function_count, 9);
    cr_expect_eq(summary.counts, 3);
    cr_expect_eq(summary.max_count, 30);
    cr_expect_eq(summary.total_count, 40);
    cr_expect_not(summary.wrapped);
}

Test(summary, cutoffs_take_whole_groups_of_equal_counts)
{
    ph_summary summary = summary_of("f:1:0\n 1: 500000\n 2: 245000\n 3: 245000\n 4: 9000\n 5: 998\n"
                                    " 6: 1\n 7: 1\n 8: 0\n");
    static const ph_cutoff expected[PH_CUTOFF_COUNT] = {
        {10000, 500000, 1},  {100000, 500000, 1}, {200000, 500000, 1}, {300000, 500000, 1},
        {400000, 500000, 1}, {500000, 500000, 1}, {600000, 245000, 3}, {700000, 245000, 3},
        {800000, 245000, 3}, {900000, 245000, 3}, {950000, 245000, 3}, {990000, 245000, 3},
        {999000, 9000, 4},   {999900, 998, 5},    {999990, 998, 5},    {999999, 1, 7},
    };
    for (size_t i = 0; i < PH_CUTOFF_COUNT; i++) {
        const ph_cutoff *found = &summary.cutoffs[i];
        cr_expect(found->per_million == expected[i].per_million &&
                      found->min_count == expected[i].min_count &&
                      found->counts == expected[i].counts,
                  "at %" PRIu32, expected[i].per_million);
    }
    cr_expect_eq(summary.hot_threshold, 245000);
    cr_expect_eq(summary.cold_threshold, 1);
}

Test(summary, contexts_are_merged_by_leaf)
{
    ph_summary summary = summary_of("[a:1 @ f]:1:3\n 1: 10\n 5: 1\n[b:1 @ f]:1:4\n 0: 2\n 1: 20\n");
    cr_expect_eq(summary.functions, 1);
    cr_expect_eq(summary.max_function_count, 7);
    cr_expect_eq(summary.counts, 3);
    cr_expect_eq(summary.max_count, 30);
}

Test(summary, passes_over_duplicated_inlinees_and_outvoted_versions)
{
    ph_summary duplicated = summary_of(
        "f:1:0\n 1: 3\n 2: g:1\n  1: 50\n  2: h:1\n   1: 60\n  !Attributes: 4\n !Attributes: 4\n");
    cr_expect_eq(duplicated.total_count, 3);
    ph_summary superseded =
        summary_of("[f]:1:0\n 1: 50\n !CFGChecksum: 1\n[f]:2:0\n 1: 3\n !CFGChecksum: 2\n");
    cr_expect_eq(superseded.total_count, 3);
}

Test(summary, the_total_wraps_and_says_so)
{
    ph_summary summary = summary_of("f:1:0\n 1: " LARGEST "\n 2: 5\n");
    cr_expect_eq(summary.total_count, 4);
    cr_expect(summary.wrapped);
}

Test(summary, of_zeros_has_thresholds_of_0)
{
    ph_summary summary = summary_of("f:0:0\n 1: 0\n");
    cr_expect_eq(summary.counts, 1);
    cr_expect_eq(summary.hot_threshold, 0);
    cr_expect_eq(summary.cutoffs[PH_CUTOFF_COUNT - 1].counts, 0);
}

static void expect_hot(const char *text, uint64_t threshold, size_t top, const char *expected)
{
    ph_profile *profile = profile_of(text);
    ph_hot_list list;
    cr_assert_eq(ph_hot_list_compute(profile, threshold, top, &list, NULL), PH_OK);
    ph_profile_free(profile);

    blob found;
    FILE *out = start_blob(&found);
    fprintf(out, "%zu hot in %" PRIu64, list.matched, list.total_samples);
    for (const ph_hot_function *row = list.items; row < list.items + list.count; row++)
        fprintf(out, "; %s %" PRIu64 " %" PRIu64 " %" PRIu64, row->context, row->total_samples,
                row->max_count, row->head_estimate);
    finish_blob(out, &found);
    cr_expect_str_eq(found.data, expected);
    ph_hot_list_free(&list);
}

Test(hot_list, has_the_records_that_reach_the_threshold_by_total_then_name)
{
    static const char text[] = "cold:1000:99\n 1: 9 b:99\n"
                               "b:50:0\n 1: 10\n"
                               "a:50:0\n 1: 2\n 2: b:40\n  1: 40\n"
                               "c:60:0\n 1: 11\n";
    expect_hot(text, 10, 0, "3 hot in 1160; c 60 11 11; a 50 40 2; b 50 10 10");
    expect_hot(text, 10, 1, "3 hot in 1160; c 60 11 11");
    expect_hot(text, 11, 5, "2 hot in 1160; c 60 11 11; a 50 40 2");
    expect_hot(text, 41, 0, "0 hot in 1160");
}

Test(hot_list, has_single_contexts)
{
    expect_hot("[b:1 @ f]:9:2\n 1: 9\n[a:1 @ f]:9:0\n 1: 9\n[f]:8:0\n 1: 8\n", 9, 0,
               "2 hot in 26; [a:1 @ f] 9 9 9; [b:1 @ f] 9 9 2");
}
