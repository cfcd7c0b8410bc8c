/* The library as a user's program sees it: through <profhub/...> alone. */
#include <profhub/analysis.h>
#include <profhub/profile.h>
#include <profhub/version.h>

#include <criterion/criterion.h>
#include <string.h>

static const char monday[] = "main:120:1\n 1: 20 parse:20\n 2: emit:100\n  1: 100\n";
static const char tuesday[] = "main:300:1\n 1: 300 parse:300\nparse:40:320\n 1: 40\n";

typedef struct {
    char data[1024];
    size_t size;
} memory_file;

static bool append(void *closure, const void *data, size_t size)
{
    memory_file *file = closure;
    if (size >= sizeof file->data - file->size)
        return false;
    memcpy(file->data + file->size, data, size);
    file->size += size;
    return true;
}

Test(public_api, merge_ask_and_export)
{
    ph_profile *week = ph_profile_new();
    ph_profile *day = ph_profile_new();
    cr_assert_eq(ph_profile_add(week, monday, strlen(monday), NULL, NULL), PH_OK);
    cr_assert_eq(ph_profile_add(day, tuesday, strlen(tuesday), NULL, NULL), PH_OK);
    cr_assert_eq(ph_profile_merge(week, day, NULL), PH_OK);
    ph_profile_free(day);
    cr_expect_eq(ph_profile_flags(week), 0);
    cr_expect_eq(ph_profile_left_out(week), 0);

    ph_summary summary;
    ph_head head;
    ph_hot_list hot;
    ph_call_list best;
    ph_call_list callees;
    memory_file file = {0};
    cr_assert_eq(ph_summary_compute(week, &summary, NULL), PH_OK);
    cr_assert_eq(ph_head_find(week, "parse", &head, NULL), PH_OK);
    cr_assert_eq(ph_hot_list_compute(week, summary.hot_threshold, 1, &hot, NULL), PH_OK);
    cr_assert_eq(ph_candidates_rank(week, NULL, 1, &best, NULL), PH_OK);
    cr_assert_eq(ph_callees_find(week, "main", &callees, NULL), PH_OK);
    cr_assert_eq(ph_profile_write(week, PH_FORMAT_TEXT, 0, append, &file, NULL), PH_OK);

    /* Results outlive their profile. */
    ph_profile_free(week);
    cr_expect_eq(summary.total_count, 460);
    cr_expect_str_eq(head.context, "parse");
    cr_expect_eq(head.head_samples, 320);
    cr_expect_str_eq(hot.items[0].context, "main");
    cr_expect_str_eq(best.items[0].callee, "parse");
    cr_expect_eq(callees.count, 2);
    cr_expect_str_eq(file.data, "main:420:2\n 1: 320 parse:320\n 2: emit:100\n  1: 100\n"
                                "parse:40:320\n 1: 40\n");
    ph_call_list_free(&callees);
    ph_call_list_free(&best);
    ph_hot_list_free(&hot);
    ph_head_free(&head);
}

Test(public_api, a_bad_last_line_leaves_the_profile_as_it_was)
{
    static const char bad[] = "main:30:1\n 1: 10\nother:1:0\n 2: twenty\n";
    ph_profile *profile = ph_profile_new();
    cr_assert_eq(ph_profile_add(profile, monday, strlen(monday), NULL, NULL), PH_OK);

    ph_error err;
    cr_expect_eq(ph_profile_add(profile, bad, strlen(bad), NULL, NULL), PH_EFORMAT);
    cr_assert_eq(ph_profile_add(profile, bad, strlen(bad), NULL, &err), PH_EFORMAT);
    cr_expect_eq(err.line, 4);

    memory_file file = {0};
    cr_assert_eq(ph_profile_write(profile, PH_FORMAT_TEXT, 0, append, &file, NULL), PH_OK);
    cr_expect_str_eq(file.data, monday);
    ph_profile_free(profile);
}

Test(public_api, an_empty_profile_has_empty_answers)
{
    ph_profile *profile = ph_profile_new();
    ph_summary summary;
    ph_hot_list hot;
    ph_call_list ranking;
    ph_head head;
    cr_assert_eq(ph_summary_compute(profile, &summary, NULL), PH_OK);
    cr_assert_eq(ph_hot_list_compute(profile, 0, 0, &hot, NULL), PH_OK);
    cr_assert_eq(ph_candidates_rank(profile, NULL, 0, &ranking, NULL), PH_OK);
    cr_expect_eq(ph_head_find(profile, "main", &head, NULL), PH_ENOTFOUND);
    cr_expect_eq(summary.functions, 0);
    cr_expect_eq(hot.count, 0);
    cr_expect_eq(ranking.count, 0);
    ph_head_free(&head);
    ph_call_list_free(&ranking);
    ph_hot_list_free(&hot);
    ph_profile_free(profile);
}

/* Programs of the first release have these numbers compiled in. */
Test(public_api, released_structs_keep_their_layout)
{
    cr_expect_eq(sizeof(ph_error), 1048);
    cr_expect_eq(sizeof(ph_limits), 24);
    cr_expect_eq(sizeof(ph_head), 88);
    cr_expect_eq(sizeof(ph_summary), 448);
    cr_expect_eq(sizeof(ph_hot_function), 32);
    cr_expect_eq(sizeof(ph_hot_list), 32);
    cr_expect_eq(sizeof(ph_call), 72);
    cr_expect_eq(offsetof(ph_call, inlined), 64);
    cr_expect_eq(sizeof(ph_call_list), 16);
}

Test(public_api, the_version_is_the_project_s)
{
    cr_expect_str_eq(ph_version(), PROFHUB_VERSION);
    cr_expect_geq(PH_VERSION, PH_VERSION_OF(0, 1, 0));
}

Test(public_api, locations_and_bases_as_text)
{
    const ph_location_text line = ph_location_format(ph_location_at(3, 0));
    const ph_location_text longest = ph_location_format(UINT64_MAX);
    cr_expect_str_eq(line.text, "3");
    cr_expect_str_eq(longest.text, "4294967295.4294967295");
    cr_expect_str_eq(ph_basis_name(PH_BASIS_INLINEES), "inlinees");
}
