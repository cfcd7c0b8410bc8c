/* Selections by time, weight and build, on real profiles. */
#include "support/comparison.h"

#include <criterion/criterion.h>

/* A file is named after its date. */
static const char *date_of(const char *path)
{
    if (!path)
        fail_test("the corpus has too few files of libbinder");
    return format("%.10s", basename(path));
}

static const char *const *slice(const char *const *files, size_t first, size_t end)
{
    const char **part = keep_new((end - first + 1) * sizeof *part);
    memcpy((void *)part, (const void *)(files + first), (end - first) * sizeof *part);
    return part;
}

Test(history, time_ranges_of_libbinder_equal_llvm_before_and_after_roll_up)
{
    require_tool("llvm-profdata-22");
    const char *const *files = files_matching(corpus_path("android/libbinder/*"));
    test_daemon *daemon = daemon_start("history: {check_every: 1d}\n");
    for (size_t i = 0; files[i]; i++) {
        /* A second hour on each day gives the roll-up something to merge. */
        daemon_push_blob(daemon, format("app?workload=w%zu&time=%s", i % 2, date_of(files[i])),
                         file_read(files[i]));
        daemon_push(daemon, format("app?workload=w%zu&time=%sT05:00", i % 2, date_of(files[i])),
                    "zero:0:0\n");
    }
    const char *zero = temp_text("zero", "zero:0:0\n");
    static const size_t ranges[][2] = {{0, 1}, {0, 9}, {3, 7}, {8, 9}};
    const char *wanted[4];
    for (int rolled_up = 0; rolled_up < 2; rolled_up++) {
        for (size_t i = 0; i < 4; i++) {
            if (!rolled_up)
                wanted[i] = llvm_merged_text(
                    args_join(ARGS(zero), slice(files, ranges[i][0], ranges[i][1])));
            expect_text(
                daemon_text(daemon, format("app?since=%s&until=%s", date_of(files[ranges[i][0]]),
                                           date_of(files[ranges[i][1]]))),
                wanted[i]);
        }
        daemon_configure(daemon, "history: {check_every: 5ms}\n");
        daemon_await_maintenance(daemon);
    }
    expect_field(parse_json(cli(daemon, "drop", "app", "--json").out), "/windows", "10");
    expect_text(daemon_text(daemon, format("app?since=%s&workload=w0%%3D3&workload=w1%%3D7",
                                           date_of(files[8]))),
                llvm_merged_text(ARGS(zero, format("--weighted-input=3,%s", files[8]),
                                      format("--weighted-input=7,%s", files[9]))));
    daemon_stop(daemon);
}

Test(history, two_versions_of_lua_merge_alike_in_either_order)
{
    const char *folders[] = {corpus_path("lua/old-version-cs-probe/*.extbin"),
                             corpus_path("lua/cs-probe/[os]*.extbin")};
    test_daemon *daemon = daemon_start(NULL);
    for (size_t i = 0; i < 4; i++) {
        size_t version = i < 2 ? i : 3 - i;
        run_ok(cli_args(daemon, args_join(ARGS("push", i < 2 ? "forth" : "back", "--build",
                                               version ? "new" : "old"),
                                          files_matching(folders[version]))));
    }
    expect_same(daemon_fetch(daemon, "forth/export?build=all"),
                daemon_fetch(daemon, "back/export?build=all"));
    uint64_t left_out =
        field_count(daemon_query(daemon, "forth/hot?build=all"), "/selection/left_out_samples");
    cr_expect_gt(left_out, 0);
    expect_contains(cli_ok(daemon, "hot", "back", "--build", "all").out,
                    format("%lu left out", left_out));
    daemon_stop(daemon);
}
