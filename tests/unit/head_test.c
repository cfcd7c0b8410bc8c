/* Head samples and their estimates. */
#include "profiles.h"

static ph_head head_of(const char *text, const char *subject)
{
    ph_profile *profile = profile_of(text);
    ph_head head;
    ph_error err = {0};
    cr_assert_eq(ph_head_find(profile, subject, &head, &err), PH_OK, "%s", err.message);
    ph_profile_free(profile);
    return head;
}

Test(head, the_estimate_and_its_basis)
{
    static const struct {
        const char *text;
        uint64_t estimate;
        ph_basis basis;
    } cases[] = {
        {"[f]:90:7\n 1: 30\n", 7, PH_BASIS_HEAD},
        {"[f]:90:0\n 1: 30\n", 30, PH_BASIS_BODY},
        {"f:90:7\n 1: 30\n", 30, PH_BASIS_BODY},
        {"f:90:0\n 2: 60\n 1.2: 20\n 1.1: 10 g:99\n", 10, PH_BASIS_BODY},
        {"f:90:0\n 1: 10\n 2: g:80\n  1: 80\n", 10, PH_BASIS_BODY},
        {"f:90:0\n 0: vtables T:5\n 1: 10\n", 10, PH_BASIS_BODY},
        {"f:90:0\n 2: 10\n 1: g:80\n  1: h:80\n   4: 80\n", 80, PH_BASIS_INLINEES},
        {"f:90:0\n 1: 50\n 1: g:9\n  1: 3\n 1: h:9\n  1: 4\n 2: k:9\n", 7, PH_BASIS_INLINEES},
        {"f:90:0\n 1: g:9\n 1: h:9\n", 2, PH_BASIS_INLINEES},
        {"f:9:0\n 1: g:9\n  1: " LARGEST "\n 1: h:9\n  1: 4\n", UINT64_MAX, PH_BASIS_INLINEES},
        {"f:90:7\n 1: 0\n 2: 90\n", 1, PH_BASIS_FLOOR},
        {"f:90:0\n 1: 50\n 1: g:0\n", 1, PH_BASIS_FLOOR},
        {"f:90:0\n", 1, PH_BASIS_FLOOR},
        {"f:0:7\n 1: 0\n", 0, PH_BASIS_NONE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_head head = head_of(cases[i].text, "f");
        cr_expect(head.head_estimate == cases[i].estimate && head.basis == cases[i].basis,
                  "%" PRIu64 " with basis %d for:\n%s", head.head_estimate, head.basis,
                  cases[i].text);
        ph_head_free(&head);
    }
}

Test(head, the_estimate_comes_from_merged_counts)
{
    ph_head head = head_of("f:5:0\n 2: 5\nf:3:0\n 1: 3\n", "f");
    cr_expect_eq(head.head_estimate, 3);
    ph_head_free(&head);
}

static const char nested[] = "main:900:999\n"
                             " 1: 10 f:888 extern:1\n"
                             " 3: f:500\n"
                             "  1: 20\n"
                             "  2.1: g:480\n"
                             "   1: 480\n"
                             "f:70:6\n"
                             " 1: 5\n"
                             " 2: 65\n";

static const char contexts[] = "[main:1 @ mid:2 @ f]:50:4\n"
                               " 1: 50\n"
                               "[f]:30:0\n"
                               " 1: 3\n";

Test(head, describes_a_function_or_a_path)
{
    static const struct {
        const char *text;
        const char *subject;
        const char *answer;
    } cases[] = {
        {nested, "main", "main: record 1 head 999 estimate 10 total 900 max 480; all 1 10 900"},
        {nested, "15822663052811949562",
         "main: record 1 head 999 estimate 10 total 900 max 480; all 1 10 900"},
        {nested, "f", "f: record 1 head 6 estimate 5 total 70 max 65; all 2 25 570"},
        {nested, "g", "g: record 0 head 0 estimate 0 total 0 max 0; all 1 480 480"},
        {nested, "extern", "extern: record 0 head 0 estimate 0 total 0 max 0; all 0 0 0"},
        {nested, "[main:3.0 @ f]",
         "[main:3 @ f]: record 1 head 0 estimate 20 total 500 max 480; all 2 25 570"},
        {contexts, "f", "f: record 1 head 0 estimate 3 total 30 max 3; all 2 7 80"},
        {contexts, "[main:1 @ mid:2 @ f]",
         "[main:1 @ mid:2 @ f]: record 1 head 4 estimate 4 total 50 max 50; all 2 7 80"},
        {contexts, "[main:1 @ mid]",
         "[main:1 @ mid]: record 0 head 0 estimate 0 total 0 max 0; all 0 0 0"},
        /* The g inside the superseded version of f does not count. */
        {"f:1:0\n 1: g:1\n !CFGChecksum: 1\nf:9:0\n 2: g:4\n !CFGChecksum: 2\n", "g",
         "g: record 0 head 0 estimate 0 total 0 max 0; all 1 1 4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_head h = head_of(cases[i].text, cases[i].subject);
        char answer[200];
        snprintf(answer, sizeof answer,
                 "%s: record %d head %" PRIu64 " estimate %" PRIu64 " total %" PRIu64
                 " max %" PRIu64 "; all %" PRIu64 " %" PRIu64 " %" PRIu64,
                 h.context, h.has_record, h.head_samples, h.head_estimate, h.total_samples,
                 h.max_count, h.all_contexts.instances, h.all_contexts.head_estimate,
                 h.all_contexts.total_samples);
        cr_expect_str_eq(answer, cases[i].answer);
        ph_head_free(&h);
    }
}

Test(head, a_hashed_function_is_found_by_name_and_shown_by_guid)
{
    blob file = converted(nested, PH_FORMAT_EXTBINARY, PH_WRITE_MD5);
    ph_profile *profile = profile_of_blob(file);
    ph_head head;
    cr_assert_eq(ph_head_find(profile, "main", &head, NULL), PH_OK);
    cr_expect_str_eq(head.context, "15822663052811949562");
    cr_expect_eq(head.guid, 15822663052811949562U);
    ph_head_free(&head);
    ph_profile_free(profile);
}

Test(head, a_bad_subject_is_explained)
{
    static const struct {
        const char *subject;
        ph_status status;
        const char *cause;
    } cases[] = {
        {"mian", PH_ENOTFOUND, "no function 'mian'"},
        {"", PH_ENOTFOUND, "no function ''"},
        {"42", PH_ENOTFOUND, "no function '42'"},
        {"a\nb", PH_ENOTFOUND, "'a\\x0ab'"},
        {"[]", PH_ENOTFOUND, "no context"},
        {"[main:4 @ f]", PH_ENOTFOUND, "no match from 'f' on"},
        {"[main:3 @ f:2.1 @ h]", PH_ENOTFOUND, "no match from 'h' on"},
        {"[", PH_EFORMAT, "is not a context"},
        {"[main:3 @ f", PH_EFORMAT, "is not a context"},
        {"[main:x @ f]", PH_EFORMAT, "is not a context"},
    };
    ph_profile *profile = profile_of(nested);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_head head;
        ph_error err = {0};
        cr_expect_eq(ph_head_find(profile, cases[i].subject, &head, &err), cases[i].status);
        cr_expect(strstr(err.message, cases[i].cause), "%s", err.message);
        ph_head_free(&head);
    }
    ph_profile_free(profile);
}
