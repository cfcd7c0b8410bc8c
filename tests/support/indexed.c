#include "support/indexed.h"

#include <criterion/criterion.h>

static bool same_summary(const ph_summary *a, const ph_summary *b)
{
    bool same = a->functions == b->functions && a->max_function_count == b->max_function_count &&
                a->counts == b->counts && a->max_count == b->max_count &&
                a->total_count == b->total_count && a->wrapped == b->wrapped &&
                a->hot_threshold == b->hot_threshold && a->cold_threshold == b->cold_threshold;
    for (size_t i = 0; i < PH_CUTOFF_COUNT; i++)
        same &= a->cutoffs[i].min_count == b->cutoffs[i].min_count &&
                a->cutoffs[i].counts == b->cutoffs[i].counts;
    return same;
}

static bool same_call(const ph_call *a, const ph_call *b)
{
    return strcmp(a->caller, b->caller) == 0 && a->callee_guid == b->callee_guid &&
           ph_call_location(a) == ph_call_location(b) && a->count == b->count &&
           a->head_estimate == b->head_estimate && a->target_count == b->target_count &&
           a->size == b->size && a->inlined == b->inlined && a->estimated == b->estimated;
}

static bool same_function(const ph_hot_function *a, const ph_hot_function *b)
{
    return strcmp(a->context, b->context) == 0 && a->total_samples == b->total_samples &&
           a->max_count == b->max_count && a->head_estimate == b->head_estimate;
}

static const size_t tops[] = {0, 1, 3, 20};

static size_t cut_to(size_t top, size_t count)
{
    return top && top < count ? top : count;
}

static bool rankings_agree(const ph_profile *profile, const ph_count_index *index)
{
    ph_call_list all;
    bool same = ph_candidates_rank(profile, NULL, 0, &all, NULL) == PH_OK;
    for (size_t i = 0; same && i < PH_LENGTH(tops); i++) {
        ph_call_list best;
        same = ph_candidates_rank_indexed(profile, index, NULL, tops[i], &best, NULL) == PH_OK &&
               best.count == cut_to(tops[i], all.count);
        for (size_t row = 0; same && row < best.count; row++)
            same = same_call(&best.items[row], &all.items[row]);
        ph_call_list_free(&best);
    }
    ph_call_list_free(&all);
    return same;
}

static bool hot_lists_agree(const ph_profile *profile, const ph_count_index *index,
                            uint64_t threshold)
{
    ph_hot_list all;
    bool same = ph_hot_list_compute(profile, threshold, 0, &all, NULL) == PH_OK;
    for (size_t i = 0; same && i < PH_LENGTH(tops); i++) {
        ph_hot_list best;
        same =
            ph_hot_list_compute_indexed(profile, index, threshold, tops[i], &best, NULL) == PH_OK &&
            best.count == cut_to(tops[i], all.count) && best.matched == all.matched &&
            best.total_samples == all.total_samples;
        for (size_t row = 0; same && row < best.count; row++)
            same = same_function(&best.items[row], &all.items[row]);
        ph_hot_list_free(&best);
    }
    ph_hot_list_free(&all);
    return same;
}

void expect_index_agrees(const ph_profile *profile, const ph_count_index *index, const char *what)
{
    ph_summary computed;
    ph_summary kept = ph_count_index_summary(index);
    const char *differs = NULL;
    if (ph_summary_compute(profile, &computed, NULL) != PH_OK || !same_summary(&kept, &computed))
        differs = "summary";
    else if (ph_count_index_left_out(index) != ph_profile_left_out(profile))
        differs = "count of samples left out";
    else if (!rankings_agree(profile, index))
        differs = "ranking";
    else if (!hot_lists_agree(profile, index, 0) ||
             !hot_lists_agree(profile, index, kept.hot_threshold))
        differs = "hot list";
    cr_assert_null(differs, "%s: the index gives another %s", what, differs);
}
