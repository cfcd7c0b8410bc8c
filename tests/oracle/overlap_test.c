/* diff against `llvm-profdata overlap --sample`. */
#include "support/comparison.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <stdlib.h>

/* LLVM prints percentages with three decimals, and these must be within 0.001 of ours. */
static void expect_like_llvm(json_object *diff, const char *base, const char *newer)
{
    static const char *const figures[][2] = {{"/similarity", "profile similarity: "},
                                             {"/sample_overlap", "sample overlap: "},
                                             {"/function_overlap", "Function overlap: "},
                                             {"/hot_function_overlap", "Hot-function overlap: "},
                                             {"/hot_block_overlap", "Hot-block overlap: "}};
    const char *report = run_ok(ARGS("llvm-profdata-22", "overlap", "--sample", base, newer)).out;
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++) {
        const char *line = strstr(report, figures[i][1]);
        if (!line)
            fail_test("no '%s' in:\n%s", figures[i][1], report);
        const char *digits = line + strlen(figures[i][1]);
        double wanted = strncmp(digits + (*digits == '-'), "nan", 3) ? strtod(digits, NULL) : 0;
        double found = 100 * json_object_get_double(field(diff, figures[i][0]));
        cr_expect_float_eq(found, wanted, 0.001, "%s of %s and %s is %.4f, not %.3f", figures[i][0],
                           base, newer, found, wanted);
    }
}

static json_object *diff_with_file(const test_daemon *daemon, const char *profile, const char *file)
{
    return parse_json(cli_ok(daemon, "diff", profile, file, "--json").out);
}

Test(overlap, dated_selections_of_libbinder)
{
    require_tool("llvm-profdata-22");
    const char *const *files = files_matching(corpus_path("android/libbinder/*"));
    test_daemon *daemon = daemon_start(NULL);
    size_t count = 0;
    for (; files[count]; count++)
        daemon_push_blob(daemon, format("app?time=%.10s", basename(files[count])),
                         file_read(files[count]));
    for (size_t i = 0; i < count; i++) {
        const char *base = files[i], *newer = files[(i + 1) % count];
        const char *from = format("%.10s", basename(base)), *to = format("%.10s", basename(newer));
        expect_like_llvm(
            daemon_query(daemon, format("app/diff?since=%s&until=%sT01:00&base_since=%s"
                                        "&base_until=%sT01:00",
                                        to, to, from, from)),
            base, newer);
    }
    expect_like_llvm(diff_with_file(daemon, "app", files[0]), files[0],
                     llvm_merged_file(22, args_join(ARGS("--extbinary"), files)));
    daemon_stop(daemon);
}

Test(overlap, lua_of_each_kind)
{
    static const char *const pairs[][2] = {
        {"line/calls.txt", "line/sort.txt"},
        {"probe/calls.txt", "probe/sort.txt"},
        {"cs-line/calls.extbin", "cs-line/sort.extbin"},
        {"cs-probe/calls.txt", "cs-probe/sort.extbin"},
        {"old-version-cs-probe/objects.extbin", "cs-probe/objects.extbin"},
        {"default-line/calls.extbin", "default-line/strings.extbin"},
        {"default-probe/calls.extbin", "default-probe/sort.extbin"}};
    require_tool("llvm-profdata-22");
    require_corpus();
    test_daemon *daemon = daemon_start(NULL);
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        const char *base = corpus_path(format("lua/%s", pairs[i][0]));
        const char *newer = corpus_path(format("lua/%s", pairs[i][1]));
        daemon_push_blob(daemon, format("lua%zu", i), file_read(newer));
        expect_like_llvm(diff_with_file(daemon, format("lua%zu", i), base), base, newer);
    }
    daemon_stop(daemon);
}

Test(overlap, random_profiles_of_each_kind)
{
    require_tool("llvm-profdata-22");
    test_daemon *daemon = daemon_start(NULL);
    random_source source = {6};
    for (unsigned round = 0; round < 8 * RANDOM_KINDS; round++) {
        const char *files[2];
        for (unsigned side = 0; side < 2; side++) {
            const char *target = format("p%u?build=%u", round, side);
            for (unsigned fragments = 0; fragments <= round / RANDOM_KINDS; fragments++)
                daemon_push(
                    daemon, target,
                    keep_with(random_profile(&source, round % RANDOM_KINDS, RANDOM_AGREEING),
                              free));
            files[side] = temp_text(format("%u.%u", round, side), daemon_text(daemon, target));
        }
        expect_like_llvm(daemon_query(daemon, format("p%u/diff?build=1&base_build=0", round)),
                         files[0], files[1]);
    }
    daemon_stop(daemon);
}
