/* Seeded random fragments, merged and analysed by the library and by llvm-profdata. */
#include "support/files.h"
#include "support/random_profile.h"
#include "support/run.h"
#include "unit/profiles.h"

#define PROFDATA "llvm-profdata-22"

enum { SEEDS = 10, MAX_FRAGMENTS = 8 };

/* Returns the rest of the text after `marker`. */
static const char *after(const char *text, const char *marker)
{
    const char *found = strstr(text, marker);
    if (!found)
        fail_test("no '%s' in:\n%s", marker, text);
    return found + strlen(marker);
}

static uint64_t number_after(const char *text, const char *marker)
{
    return strtoull(after(text, marker), NULL, 10);
}

static const char *shown(const char *path, const char *option)
{
    return run_ok(ARGS(PROFDATA, "show", "--sample", option, path)).out;
}

static void expect_same_summary(const ph_summary *ours, const char *path)
{
    const char *theirs = shown(path, "--detailed-summary");
    expect_count(ours->functions, number_after(theirs, "Total functions: "));
    expect_count(ours->max_function_count, number_after(theirs, "Maximum function count: "));
    expect_count(ours->counts, number_after(theirs, "Total number of blocks: "));
    expect_count(ours->total_count, number_after(theirs, "Total count: "));

    /* A row reads "2 blocks (50.00%) with count >= 3 account for 80% of the total counts." */
    const char *row = after(theirs, "Detailed summary:\n");
    for (size_t i = 0; i < PH_CUTOFF_COUNT; i++, row = after(row, "\n")) {
        expect_count(ours->cutoffs[i].counts, number_after(row, ""));
        expect_count(ours->cutoffs[i].min_count, number_after(row, ">= "));
    }
}

static int compare_rows(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *hot_row(uint64_t total, uint64_t max, uint64_t estimate, const char *context)
{
    return format("%" PRIu64 " %" PRIu64 " %" PRIu64 " %s", total, max, estimate, context);
}

/* llvm-profdata leaves ties in the order of its hash table, so only the totals go row by row. */
static void expect_same_hot_list(const ph_hot_list *ours, uint64_t threshold, const char *path)
{
    const char *theirs = shown(path, "--hot-func-list");
    expect_count(threshold, number_after(theirs, "(max sample >= "));
    const char **our_rows = keep_new((ours->count + 1) * sizeof *our_rows);
    const char **their_rows = keep_new((ours->count + 1) * sizeof *their_rows);

    /* A row reads " 30 (60.00%)   3   3   main". */
    const char *row = after(after(theirs, "Function name"), "\n");
    for (size_t i = 0; i < ours->count; i++, row = after(row, "\n")) {
        const ph_hot_function *hot = &ours->items[i];
        char *rest;
        uint64_t total = number_after(row, "");
        uint64_t max = strtoull(after(row, "%)"), &rest, 10);
        uint64_t estimate = strtoull(rest, &rest, 10);
        rest += strspn(rest, " ");
        const char *name =
            format(*hot->context == '[' ? "[%.*s]" : "%.*s", (int)strcspn(rest, "\n"), rest);
        expect_count(hot->total_samples, total);
        our_rows[i] = hot_row(hot->total_samples, hot->max_count, hot->head_estimate, hot->context);
        their_rows[i] = hot_row(total, max, estimate, name);
    }
    expect_text(row, "");
    qsort((void *)our_rows, ours->count, sizeof *our_rows, compare_rows);
    qsort((void *)their_rows, ours->count, sizeof *their_rows, compare_rows);
    for (size_t i = 0; i < ours->count; i++)
        expect_text(our_rows[i], their_rows[i]);
}

static void expect_same_answers(const ph_profile *profile, const char *path)
{
    ph_summary summary;
    ph_hot_list hot;
    cr_assert_eq(ph_summary_compute(profile, &summary, NULL), PH_OK);
    cr_assert_eq(ph_hot_list_compute(profile, summary.hot_threshold, 0, &hot, NULL), PH_OK);
    expect_same_summary(&summary, path);
    expect_same_hot_list(&hot, summary.hot_threshold, path);
    ph_hot_list_free(&hot);
}

static void expect_agreement(random_kind kind)
{
    require_tool(PROFDATA);
    const char *merged = temp_path("merged.txt");
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        random_source source = {seed * RANDOM_KINDS + kind};
        const char *paths[MAX_FRAGMENTS + 1] = {0};
        ph_profile *profile = ph_profile_new();
        for (size_t i = 0; i <= seed % MAX_FRAGMENTS; i++) {
            const char *text = keep_with(random_profile(&source, kind, RANDOM_AGREEING), free);
            paths[i] = temp_text(format("%zu.txt", i), text);
            add_blob(profile, blob_of(text));
        }
        run_ok(args_join(ARGS(PROFDATA, "merge", "--sample", "--text", "-o", merged), paths));
        expect_profile(profile, file_read(merged).data);
        expect_same_answers(profile, merged);
        ph_profile_free(profile);
    }
}

Test(random_fragments, line)
{
    expect_agreement(RANDOM_LINE);
}

Test(random_fragments, probe)
{
    expect_agreement(RANDOM_PROBE);
}

Test(random_fragments, cs_line)
{
    expect_agreement(RANDOM_CS_LINE);
}

Test(random_fragments, cs_probe)
{
    expect_agreement(RANDOM_CS_PROBE);
}
