/* Layouts, cold contexts and the size limit, against llvm-profdata. */
#include "support/comparison.h"
#include "support/lines.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <stdlib.h>

#define FLAT "--convert-sample-profile-layout=flat"
#define NEST "--convert-sample-profile-layout=nest"
#define MERGE "--sample-merge-cold-context"
#define TRIM "--sample-trim-cold-context"

static void expect_like_llvm(const test_daemon *daemon, const char *name, const char *file,
                             const char *ours, const char *const *theirs)
{
    expect_same_at(format("%s, %s", name, ours),
                   blob_of(daemon_text(daemon, format("%s?%s", name, ours))),
                   blob_of(llvm_merged_text(args_join(theirs, ARGS(file)))));
}

static void expect_contexts_like_llvm(const test_daemon *daemon, const char *name, const char *file)
{
    daemon_push_blob(daemon, name, file_read(file));
    expect_like_llvm(daemon, name, file, "layout=flat", ARGS(FLAT));
    expect_like_llvm(daemon, name, file, "layout=nested", ARGS(NEST));
    expect_like_llvm(daemon, name, file, "merge_cold=1", ARGS(MERGE));
    expect_like_llvm(daemon, name, file, "trim_cold=1", ARGS(TRIM));
    expect_like_llvm(daemon, name, file, "merge_cold=1&trim_cold=1&cold_frames=2&layout=nested",
                     ARGS(MERGE, TRIM, NEST, "--sample-frame-depth-for-cold-context=2"));
}

static test_daemon *start(void)
{
    require_tool("llvm-profdata-22");
    return daemon_start(NULL);
}

static const char *corpus_merged(const char *pattern)
{
    return llvm_merged_file(22,
                            args_join(ARGS("--extbinary"), files_matching(corpus_path(pattern))));
}

Test(conversions, of_lua_contexts)
{
    test_daemon *daemon = start();
    expect_contexts_like_llvm(daemon, "line", corpus_merged("lua/cs-line/[os]*.extbin"));
    expect_contexts_like_llvm(daemon, "probe", corpus_merged("lua/cs-probe/[os]*.extbin"));

    /* With counts this small nothing is cold, unless the threshold is raised. */
    const char *file = corpus_merged("lua/cs-probe/[os]*.extbin");
    expect_like_llvm(daemon, "probe", file, "merge_cold=1&trim_cold=1&cold_threshold=300",
                     ARGS(MERGE, TRIM, "--profile-summary-cold-count=300"));
    cr_expect_lt(strlen(daemon_text(daemon, "probe?trim_cold=1&cold_threshold=300")),
                 strlen(daemon_text(daemon, "probe")) / 2);
    daemon_stop(daemon);
}

Test(conversions, flatten_real_inlinees)
{
    test_daemon *daemon = start();
    for (const char *const *pattern = ARGS("lua/line/*", "lua/probe/*", "android/libgui.afdo");
         *pattern; pattern++) {
        const char *file = corpus_merged(*pattern), *name = format("p%zu", strlen(*pattern));
        daemon_push_blob(daemon, name, file_read(file));
        expect_like_llvm(daemon, name, file, "layout=flat", ARGS(FLAT));
    }
    daemon_stop(daemon);
}

Test(conversions, of_random_profiles)
{
    test_daemon *daemon = start();
    for (unsigned seed = 0; seed < 16; seed++) {
        random_source source = {seed};
        random_kind kind = (random_kind)(seed % RANDOM_KINDS);
        const char *name = format("seed%u", seed);
        const char *file =
            temp_text(name, keep_with(random_profile(&source, kind, RANDOM_AGREEING), free));
        if (kind >= RANDOM_CS_LINE) {
            expect_contexts_like_llvm(daemon, name, file);
        } else {
            daemon_push_blob(daemon, name, file_read(file));
            expect_like_llvm(daemon, name, file, "layout=flat", ARGS(FLAT));
        }
    }
    daemon_stop(daemon);
}

Test(conversions, a_size_limit_keeps_the_hottest_and_no_fewer_than_llvm)
{
    test_daemon *daemon = start();
    const char *file = corpus_merged("lua/line/*"), *cut = temp_path("cut");
    daemon_push_blob(daemon, "lua", file_read(file));
    cli_ok(daemon, "export", "lua", "--max-size", "30000", "-o", cut);
    cr_expect_leq(file_read(cut).size, 30000);

    const char *ours = llvm_merged_text(ARGS(cut)), *whole = daemon_text(daemon, "lua");
    const char *theirs = llvm_merged_text(
        ARGS(llvm_merged_file(22, ARGS("--extbinary", "--output-size-limit=30000", file))));
    cr_expect(strlen(theirs) <= strlen(ours) && strlen(ours) < strlen(whole));
    expect_same(blob_copy(whole, strlen(ours)), blob_of(ours));
    daemon_stop(daemon);
}
