/* Each limit allows exactly what it states, in every format. */
#include "profiles.h"

static blob nested(size_t levels)
{
    blob text;
    FILE *out = start_blob(&text);
    fputs("f:5:0\n", out);
    for (size_t depth = 1; depth < levels; depth++)
        fprintf(out, "%*s1: f:5\n", (int)depth, "");
    fprintf(out, "%*s1: 5\n%*s!Attributes: 1\n", (int)levels, "", (int)levels, "");
    finish_blob(out, &text);
    return text;
}

static blob long_context(size_t frames)
{
    blob text;
    FILE *out = start_blob(&text);
    fputs("[", out);
    for (size_t i = 1; i < frames; i++)
        fputs("f:1 @ ", out);
    fputs("f]:5:0\n 1: 5\n", out);
    finish_blob(out, &text);
    return text;
}

static blob long_name(size_t length)
{
    blob text;
    FILE *out = start_blob(&text);
    fprintf(out, "f%0*d:5:0\n", (int)length - 1, 0);
    finish_blob(out, &text);
    return text;
}

/* Returns the text as extbinary, having read it with room to spare. */
static blob as_extbinary(blob text)
{
    ph_profile *profile = ph_profile_new();
    const ph_limits roomy = {.max_depth = 4096, .max_name = 1 << 20};
    cr_assert_eq(try_add(profile, text, &roomy, NULL), PH_OK);
    blob file = written(profile, PH_FORMAT_EXTBINARY, 0);
    ph_profile_free(profile);
    return file;
}

static void expect_limit(blob (*make)(size_t), const ph_limits *limits, size_t most,
                         size_t line_past_it, const char *cause)
{
    blob at = make(most);
    blob past = make(most + 1);
    blob allowed[] = {at, as_extbinary(at)};
    for (size_t i = 0; i < COUNT_OF(allowed); i++) {
        ph_profile *profile = ph_profile_new();
        cr_expect_eq(try_add(profile, allowed[i], limits, NULL), PH_OK);
        expect_profile(profile, at.data);
        ph_profile_free(profile);
    }
    cr_expect_eq(expect_refused(past, limits, PH_ELIMIT, cause).line, line_past_it);
    cr_expect(expect_refused(as_extbinary(past), limits, PH_ELIMIT, cause).has_offset);
}

Test(limits, nesting)
{
    expect_limit(nested, NULL, 1024, 1025, "nesting is over the limit of 1024");
    expect_limit(nested, &(ph_limits){.max_depth = 3}, 3, 4, "nesting is over the limit of 3");
}

Test(limits, frames)
{
    expect_limit(long_context, NULL, 1024, 1, "frames is over the limit of 1024");
    expect_limit(long_context, &(ph_limits){.max_depth = 3}, 3, 1, "frames is over the limit of 3");
}

Test(limits, name)
{
    expect_limit(long_name, NULL, 65536, 1, "65537 bytes is over the limit of 65536");
    expect_limit(long_name, &(ph_limits){.max_name = 8}, 8, 1, "9 bytes is over the limit of 8");
}

Test(limits, depth_cannot_be_raised_past_4096)
{
    blob text = long_context(4097);
    expect_refused(text, &(ph_limits){.max_depth = SIZE_MAX}, PH_ELIMIT, "limit of 4096");
}

Test(limits, the_deepest_nesting_merges_and_ranks)
{
    blob text = nested(1024);
    ph_profile *profile = profile_of_blob(text);
    add_blob(profile, text);

    ph_head head;
    cr_assert_eq(ph_head_find(profile, "f", &head, NULL), PH_OK);
    cr_expect_eq(head.head_estimate, 10);
    cr_expect_eq(head.all_contexts.instances, 1024);
    ph_call_list ranking;
    cr_assert_eq(ph_candidates_rank(profile, NULL, 0, &ranking, NULL), PH_OK);
    cr_assert_eq(ranking.count, 1023);
    cr_expect_str_eq(ranking.items[0].caller, "f");

    ph_call_list_free(&ranking);
    ph_head_free(&head);
    ph_profile_free(profile);
}

static blob versions(size_t count)
{
    blob text;
    FILE *out = start_blob(&text);
    for (size_t i = 1; i <= count; i++)
        fprintf(out, "f:1:0\n !CFGChecksum: %zu\n", i);
    finish_blob(out, &text);
    return text;
}

Test(limits, checksums_of_one_function_in_one_file)
{
    blob at = versions(64);
    blob past = versions(65);
    expect_reads_as(at, "f:1:0\n !CFGChecksum: 64\n");
    expect_refused(past, NULL, PH_ELIMIT, "over 64 different checksums");
}

Test(limits, samples_that_swell_in_memory_are_refused)
{
    blob text;
    FILE *out = start_blob(&text);
    for (size_t i = 0; i < 500000; i++)
        fputs("f:1:0\n", out);
    finish_blob(out, &text);

    ph_profile *profile = ph_profile_new();
    ph_error err;
    cr_expect_eq(try_add(profile, text, &(ph_limits){.max_decompressed = 4 << 20}, &err),
                 PH_ELIMIT);
    cr_expect_not_null(strstr(err.message, "16777216 bytes in memory"), "%s", err.message);
    cr_expect_eq(try_add(profile, text, NULL, &err), PH_OK);
    ph_profile_free(profile);
}
