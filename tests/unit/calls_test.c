/* Inline candidates and callees. A row reads: caller, location, callee, count, head estimate,
 * target count, size, inlined. */
#include "call_text.h"

#include "support/naive_inline.h"

/* Without a caller, the naive ranking is held to the same answer. */
static void expect_ranking(const char *text, const char *caller, const char *expected)
{
    ph_profile *profile = profile_of(text);
    const char *found = ranking_text(profile, caller, 0);
    cr_expect_str_eq(found, expected);
    if (!caller) {
        blob canonical = written(profile, PH_FORMAT_TEXT, 0);
        const char *naive = keep_with(naive_inline_ranking(canonical.data), free);
        cr_expect_str_eq(naive, expected);
    }
    ph_profile_free(profile);
}

static const char nested[] = "main:900:0\n"
                             " 1: 10 f:30 extern:4 never:0\n"
                             " 1: f:500\n"
                             "  1: 20\n"
                             "  2: 9 g:9 h:1\n"
                             "  2.1: g:480\n"
                             "   1: 480\n"
                             " 5: never:0\n"
                             "f:70:6\n"
                             " 2: 65 g:2 h:15\n"
                             "g:3:0\n"
                             " 1: 1\n"
                             " 2: 1\n"
                             " 3: 1\n";

static const char contexts[] = "[main]:90:1\n"
                               " 1: 40 f:30 g:5\n"
                               "[main:1 @ f]:50:20\n"
                               " 1: 50 g:3\n"
                               " !Attributes: 1\n"
                               "[main:1 @ g]:50:8\n"
                               "[lost:2 @ f:4 @ g]:6:0\n"
                               " 1: 6\n"
                               "[g]:2:0\n"
                               " 1: 1\n"
                               " 2: 1\n";

Test(ranking, without_contexts_inlined_and_out_of_line_calls_add)
{
    expect_ranking(nested, NULL,
                   "[main:1 @ f]\t2.1\tg\t480\t480\t0\t1\t1\n"
                   "main\t1\tf\t50\t20\t30\t2\t1\n"
                   "f\t2\th\t15\t0\t15\t0\t0\n"
                   "[main:1 @ f]\t2\tg\t9\t0\t9\t3\t0\n"
                   "main\t1\textern\t4\t0\t4\t0\t0\n"
                   "f\t2\tg\t2\t0\t2\t3\t0\n"
                   "[main:1 @ f]\t2\th\t1\t0\t1\t0\t0\n");
}

Test(ranking, with_contexts_the_larger_count_is_taken)
{
    expect_ranking(contexts, NULL,
                   "[main]\t1\tf\t30\t20\t30\t1\t1\n"
                   "[main]\t1\tg\t8\t8\t5\t0\t0\n"
                   "[lost:2 @ f]\t4\tg\t6\t6\t0\t1\t0\n"
                   "[main:1 @ f]\t1\tg\t3\t0\t3\t2\t0\n");
}

Test(ranking, ties_go_by_size_then_guid_then_caller_then_location)
{
    /* The GUID of main is the larger. */
    expect_ranking("b:1:0\n 1: 1 big:5 f:5 main:5\n"
                   "a:1:0\n 10: 1 f:5\n 9: 1 f:5\n 3: b:0\n  1: 0 f:5\n"
                   "big:1:0\n 1: 1\n",
                   NULL,
                   "b\t1\tmain\t5\t0\t5\t0\t0\n"
                   "a\t9\tf\t5\t0\t5\t0\t0\n"
                   "a\t10\tf\t5\t0\t5\t0\t0\n"
                   "[a:3 @ b]\t1\tf\t5\t0\t5\t0\t0\n"
                   "b\t1\tf\t5\t0\t5\t0\t0\n"
                   "b\t1\tbig\t5\t0\t5\t1\t0\n");
}

Test(ranking, what_only_the_preinliner_nested_was_not_inlined)
{
    expect_ranking("f:1:0\n 1: g:1\n  !Attributes: 2\n 2: g:1\n  !Attributes: 3\n", NULL,
                   "f\t1\tg\t1\t1\t0\t0\t0\n"
                   "f\t2\tg\t1\t1\t0\t0\t1\n");
}

Test(ranking, a_function_as_caller_stands_for_all_its_instances)
{
    expect_ranking(nested, "f",
                   "[main:1 @ f]\t2.1\tg\t480\t480\t0\t1\t1\n"
                   "f\t2\th\t15\t0\t15\t0\t0\n"
                   "[main:1 @ f]\t2\tg\t9\t0\t9\t3\t0\n"
                   "f\t2\tg\t2\t0\t2\t3\t0\n"
                   "[main:1 @ f]\t2\th\t1\t0\t1\t0\t0\n");
    expect_ranking(contexts, "f",
                   "[lost:2 @ f]\t4\tg\t6\t6\t0\t1\t0\n"
                   "[main:1 @ f]\t1\tg\t3\t0\t3\t2\t0\n");
    expect_ranking(nested, "extern", "");
}

Test(ranking, a_path_as_caller_is_one_instance)
{
    expect_ranking(nested, "[f]",
                   "f\t2\th\t15\t0\t15\t0\t0\n"
                   "f\t2\tg\t2\t0\t2\t3\t0\n");
    expect_ranking(nested, "[main:1 @ f]",
                   "[main:1 @ f]\t2.1\tg\t480\t480\t0\t1\t1\n"
                   "[main:1 @ f]\t2\tg\t9\t0\t9\t3\t0\n"
                   "[main:1 @ f]\t2\th\t1\t0\t1\t0\t0\n");
    expect_ranking(contexts, "[lost:2 @ f]", "[lost:2 @ f]\t4\tg\t6\t6\t0\t1\t0\n");
}

Test(ranking, an_unknown_caller_is_not_found)
{
    ph_profile *profile = profile_of(nested);
    ph_call_list list;
    cr_expect_eq(ph_candidates_rank(profile, "nobody", 0, &list, NULL), PH_ENOTFOUND);
    ph_call_list_free(&list);
    cr_expect_eq(ph_callees_find(profile, "nobody", &list, NULL), PH_ENOTFOUND);
    ph_call_list_free(&list);
    ph_profile_free(profile);
}

static void expect_callees(const char *text, const char *subject, const char *expected)
{
    ph_profile *profile = profile_of(text);
    ph_call_list list;
    cr_assert_eq(ph_callees_find(profile, subject, &list, NULL), PH_OK);
    const char *found = take_call_text(&list);
    cr_expect_str_eq(found, expected);
    ph_profile_free(profile);
}

Test(callees, are_summed_over_instances_by_location_then_count)
{
    expect_callees(nested, "f",
                   "f\t2\th\t16\t0\t16\t0\t0\n"
                   "f\t2\tg\t11\t0\t11\t3\t0\n"
                   "f\t2.1\tg\t480\t480\t0\t1\t1\n");
    expect_callees(contexts, "f",
                   "f\t1\tg\t3\t0\t3\t2\t0\n"
                   "f\t4\tg\t6\t6\t0\t1\t0\n");
    expect_callees(nested, "g", "");
}

Test(callees, of_a_path_come_from_that_instance_alone)
{
    expect_callees(nested, "[main:1 @ f]",
                   "[main:1 @ f]\t2\tg\t9\t0\t9\t3\t0\n"
                   "[main:1 @ f]\t2\th\t1\t0\t1\t0\t0\n"
                   "[main:1 @ f]\t2.1\tg\t480\t480\t0\t1\t1\n");
}
