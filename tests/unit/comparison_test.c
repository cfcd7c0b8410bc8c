/* ph_comparison_compute(). */
#include "profiles.h"

#include "support/random_profile.h"

#include <profhub/compare.h>

/* Frees the profiles. */
static ph_comparison compared(ph_profile *base, ph_profile *newer,
                              const ph_compare_options *options)
{
    ph_comparison result;
    cr_assert_eq(ph_comparison_compute(base, newer, options, &result, NULL), PH_OK);
    ph_profile_free(base);
    ph_profile_free(newer);
    return result;
}

static const char before[] = "f:30:0\n 1: 30 g:30 h:10\ng:10:0\n 1: 10\n";
static const char after[] = "f:10:0\n 1: 10 g:10 h:30\ng:30:0\n 1: 30\n";

Test(comparison, gives_the_overlap_and_the_largest_changes)
{
    const uint64_t thresholds[PH_SIDES] = {20, 20};
    const ph_compare_options options = {sizeof options, 1, thresholds};
    ph_comparison result = compared(profile_of(before), profile_of(after), &options);
    expect_count(result.overlap.samples, PH_FULL_OVERLAP / 3);
    expect_count(result.overlap.functions, PH_FULL_OVERLAP);
    expect_count(result.overlap.hot_functions, 0);
    expect_count(result.functions.changed, 2);
    cr_assert(result.functions.count == 1 && result.candidates.count == 1);
    expect_text(result.functions.items[0].context, "g");
    expect_text(result.candidates.items[0].callee, "h");
    expect_count(result.candidates.items[0].counts[PH_NEW], 30);
    ph_comparison_free(&result);
}

Test(comparison, options_of_an_older_release_lack_the_later_fields)
{
    const uint64_t thresholds[PH_SIDES] = {20, 20};
    const ph_compare_options options = {offsetof(ph_compare_options, hot_thresholds), 1,
                                        thresholds};
    ph_comparison result = compared(profile_of(before), profile_of(after), &options);
    expect_count(result.functions.count, 1);
    expect_count(result.overlap.hot_functions, PH_FULL_OVERLAP);
    ph_comparison_free(&result);
}

Test(comparison, refuses_two_kinds)
{
    ph_profile *flat = profile_of(before);
    ph_profile *contexts = profile_of("[f]:1:0\n 1: 1\n");
    ph_comparison result;
    cr_expect_eq(ph_comparison_compute(flat, contexts, NULL, &result, NULL), PH_EKIND);
    ph_comparison_free(&result);
    ph_profile_free(contexts);
    ph_profile_free(flat);
}

Test(comparison, a_multiple_of_a_profile_has_no_changes)
{
    for (uint64_t seed = 0; seed < 120; seed++) {
        char *text = random_profile(&(random_source){seed}, (random_kind)(seed % RANDOM_KINDS),
                                    RANDOM_AGREEING);
        ph_profile *base = profile_of(keep_with(text, free));
        ph_profile *twice = ph_profile_copy(base);
        cr_assert_eq(ph_profile_merge(twice, base, NULL), PH_OK);
        ph_comparison result = compared(base, twice, NULL);
        bool has_samples = result.overlap.sums[PH_BASE] > 0;
        expect_count(result.functions.changed, 0);
        expect_count(result.overlap.similarity, has_samples ? PH_FULL_OVERLAP : 0);
        expect_count(result.overlap.samples, has_samples ? PH_FULL_OVERLAP / 2 : 0);
        ph_comparison_free(&result);
    }
}
