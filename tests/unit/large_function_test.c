/* One function with very many entries, in an order that would make insertion quadratic. */
#include "profiles.h"

#include "support/random_profile.h"
#include "support/sanitizers.h"

enum { ENTRIES = 100000 };

/* Prints entry `n`, which comes before entry `n + 1` in canonical text, with a count of `count`. */
typedef void (*entry_printer)(FILE *out, size_t n, int count);

static void print_line(FILE *out, size_t n, int count)
{
    fprintf(out, " %zu.%zu: %d\n", n / 10, n % 10 + 1, count);
}

static void print_target(FILE *out, size_t n, int count)
{
    fprintf(out, " g%06zu:%d", n, count);
}

static void print_inlinee(FILE *out, size_t n, int count)
{
    fprintf(out, " 1: g%06zu:%d\n  1: %d\n", n, count, count);
}

static void print_repeated_header(FILE *out, size_t n, int count)
{
    fputs("f:0:0\n", out);
    print_line(out, n, count);
}

/* Seed 0 gives the canonical order. */
static blob function_of(const char *start, entry_printer print, const char *end, uint64_t seed,
                        int count)
{
    static size_t order[ENTRIES];
    random_order(&(random_source){seed}, order, ENTRIES);
    blob text;
    FILE *out = start_blob(&text);
    fputs(start, out);
    for (size_t i = 0; i < ENTRIES; i++)
        print(out, seed ? order[i] : i, count);
    fputs(end, out);
    finish_blob(out, &text);
    return text;
}

static void expect_sum(blob first, blob second, blob sum)
{
    ph_profile *profile = profile_of_blob(first);
    add_blob(profile, second);
    expect_profile(profile, sum.data);
    blob binary = written(profile, PH_FORMAT_EXTBINARY, 0);
    expect_reads_as(binary, sum.data);
    ph_profile_free(profile);
}

SKIP_SUITE(large_function, under_tsan, "slow, and has one thread");

Test(large_function, lines)
{
    expect_sum(function_of("f:0:0\n", print_line, "", 1, 1),
               function_of("", print_repeated_header, "", 2, 2),
               function_of("f:0:0\n", print_line, "", 0, 3));
}

Test(large_function, targets)
{
    expect_sum(function_of("f:0:0\n 1: 0", print_target, "\n", 1, 1),
               function_of("f:0:0\n 1: 0", print_target, "\n", 2, 2),
               function_of("f:0:0\n 1: 0", print_target, "\n", 0, 3));
}

Test(large_function, inlinees)
{
    expect_sum(function_of("f:0:0\n", print_inlinee, "", 1, 1),
               function_of("f:0:0\n", print_inlinee, "", 2, 2),
               function_of("f:0:0\n", print_inlinee, "", 0, 3));
}

static void print_context(FILE *out, size_t n, int count)
{
    fprintf(out, "[main:%zu @ f]:%d:0\n", n, count);
    print_line(out, n / 2, count);
}

Test(large_function, contexts_are_summarised_and_ranked)
{
    blob text = function_of("", print_context, "", 1, 1);
    ph_profile *profile = profile_of_blob(text);
    ph_summary summary;
    cr_assert_eq(ph_summary_compute(profile, &summary, NULL), PH_OK);
    cr_expect_eq(summary.counts, ENTRIES / 2);
    cr_expect_eq(summary.hot_threshold, 2);

    ph_call_list best;
    cr_assert_eq(ph_candidates_rank(profile, "main", 3, &best, NULL), PH_OK);
    cr_assert_eq(best.count, 3);
    for (uint32_t i = 0; i < best.count; i++)
        cr_expect_eq(best.items[i].offset, i);
    ph_call_list_free(&best);
    ph_profile_free(profile);
}
