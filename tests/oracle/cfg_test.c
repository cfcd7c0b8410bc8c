/* Probabilities, frequencies and counts against opt's, on random graphs and on real code. */
#include "support/expect.h"
#include "support/graphs.h"
#include "support/opt_comparison.h"
#include "support/random_cfg.h"
#include "support/run.h"
#include "support/sanitizers.h"

#include <criterion/criterion.h>

static void expect_all_equal(const char *path, size_t at_least)
{
    opt_verdict verdict = {0};
    compare_with_opt(path, PH_RULES_LLVM22, &verdict);
    cr_expect_geq(verdict.compared, at_least);
    cr_expect_null(verdict.differences, "%zu and %zu of %zu differ:\n%.900s",
                   verdict.other_probabilities, verdict.other_frequencies, verdict.compared,
                   verdict.differences);
}

Test(cfg_opt, random_graphs_are_equal)
{
    expect_all_equal(temp_text("random.ll", random_cfg_module(1, 1000, RANDOM_CFG_ENDING)), 1000);
}

Test(cfg_opt, random_graphs_with_endless_loops_are_equal)
{
    expect_all_equal(temp_text("random.ll", random_cfg_module(2, 500, RANDOM_CFG_ENDLESS)), 500);
}

/* Reading bitcode puts predecessors in another order than parsing does. */
Test(cfg_opt, random_graphs_as_bitcode_are_equal)
{
    require_tool("opt-22");
    const char *text = temp_text("random.ll", random_cfg_module(3, 200, RANDOM_CFG_ENDING));
    run_ok(ARGS("opt-22", text, "-o", temp_path("random.bc")));
    expect_all_equal(temp_path("random.bc"), 200);
}

/* Unnamed blocks would make opt slow to print. */
static const char *compile(const char *source, const char *const *options)
{
    require_tool("clang-22");
    require_ir_reader();
    static unsigned compiled;
    const char *output = temp_path(format("part%03u.bc", compiled++));
    run_ok(args_join(
        ARGS("clang-22", "-c", "-emit-llvm", "-fno-discard-value-names", "-o", output, source),
        options));
    return output;
}

Test(cfg_opt, a_program_with_exceptions_is_equal)
{
    const char *source = source_path("tests/oracle/exceptions.cpp");
    expect_all_equal(compile(source, ARGS("-O2")), 8);
    expect_all_equal(compile(source, ARGS("-O0", "-Xclang", "-disable-O0-optnone")), 8);
    expect_all_equal(compile(source, ARGS("-O2", "-std=c++17", "--target=x86_64-pc-windows-msvc")),
                     8);
}

static const char *json_headers(void)
{
    require_tool("pkg-config");
    const char *all = run_ok(ARGS("pkg-config", "--variable=includedir", "json-c")).out;
    return format("%.*s/json-c", (int)strcspn(all, "\n"), all);
}

Test(cfg_opt, our_own_sources_are_equal)
{
    skip_under_sanitizers("slow, and the time is spent in LLVM");
    /* The other folders include generated headers. */
    static const char *const patterns[] = {
        "lib/cfg/*.c",     "lib/compare/*.c",    "lib/model/*.c",
        "lib/predict/*.c", "lib/query/*.c",      "lib/transform/*.c",
        "common/*.c",      "daemon/runtime/*.c", "daemon/store/*.c"};
    const char *const *options =
        ARGS("-O2", "-D_GNU_SOURCE", "-DPROFHUB_VERSION=\"0\"", "-I", source_path("."), "-I",
             source_path("lib"), "-I", source_path("lib/include"), "-isystem", json_headers());
    require_tool("llvm-link-22");
    for (size_t i = 0; i < PH_LENGTH(patterns); i++) {
        for (const char *const *source = files_matching(source_path(patterns[i])); *source;
             source++)
            compile(*source, options);
    }
    const char *whole = temp_path("whole.bc");
    run_ok(args_join(ARGS("llvm-link-22", "-o", whole), files_matching(temp_path("part*.bc"))));
    opt_verdict verdict = {0};
    compare_with_opt(whole, PH_RULES_LLVM22, &verdict);
    cr_log_info("of %zu functions, %zu have other probabilities and %zu other frequencies",
                verdict.compared, verdict.other_probabilities, verdict.other_frequencies);
    cr_expect_gt(verdict.compared, 300);
    cr_expect_leq(100 * ph_count_max(verdict.other_probabilities, verdict.other_frequencies),
                  verdict.compared, "%.900s", verdict.differences);
}
