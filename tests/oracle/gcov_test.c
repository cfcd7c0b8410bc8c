/* GCC's AutoFDO format, against llvm-profdata, create_gcov's files and GCC. */
#include "support/comparison.h"

#include <criterion/criterion.h>
#include <string.h>

static blob as_gcov(const test_daemon *daemon, const char *profile, const char *version)
{
    return daemon_fetch(daemon, format("%s/export?format=gcov&gcov_version=%s", profile, version));
}

Test(gcov, is_read_and_written_as_llvm_reads_it)
{
    require_tool("llvm-profdata-22");
    const char *const *files = args_join(files_matching(corpus_path("lua/gcov/*.407.afdo")),
                                         ARGS(corpus_path("hw-lbr/gzip.407.afdo")));
    test_daemon *daemon = daemon_start(NULL);
    for (size_t i = 0; files[i]; i++) {
        const char *profile = format("p%zu", i), *wanted = llvm_merged_text(ARGS(files[i]));
        daemon_push_blob(daemon, profile, file_read(files[i]));
        expect_text(daemon_text(daemon, profile), wanted);
        expect_text(llvm_merged_text(ARGS(temp_file("ours", as_gcov(daemon, profile, "llvm")))),
                    wanted);
    }
    daemon_stop(daemon);
}

Test(gcov, version_1_survives_a_round_trip)
{
    require_tool("llvm-profdata-22");
    const char *const *files = files_matching(corpus_path("lua/gcov/*.v1.afdo"));
    test_daemon *daemon = daemon_start(NULL);
    for (size_t i = 0; files[i]; i++) {
        const char *first = format("first%zu", i), *second = format("second%zu", i);
        blob original = file_read(files[i]);
        daemon_push_blob(daemon, first, original);
        blob ours = as_gcov(daemon, first, "1");
        expect_count(ours.size, original.size);
        daemon_push_blob(daemon, second, ours);
        expect_same(as_gcov(daemon, second, "1"), ours);

        /* LLVM's version differs only in its number. */
        static const char llvm_version[4] = {'*', '7', '0', '4'};
        memcpy((char *)original.data + 4, llvm_version, sizeof llvm_version);
        expect_text(daemon_text(daemon, second),
                    llvm_merged_text(ARGS(temp_file("renumbered", original))));
    }
    expect_error(
        daemon_try_push(daemon, "bad", file_read(corpus_path("lua/gcov/strings.v2.afdo")), NULL),
        400, "bad_fragment", "create_gcov 0.19");
    daemon_stop(daemon);
}

static const char program[] = "void sink(int);\n"
                              "int (*hook)(int);\n"
                              "static int step(int n)\n"
                              "{\n"
                              "    sink(n);\n"
                              "    return n + 1;\n"
                              "}\n"
                              "int twice(int n)\n"
                              "{\n"
                              "    return 2 * n;\n"
                              "}\n"
                              "int work(int n)\n"
                              "{\n"
                              "    sink(0);\n"
                              "    if (n & 1)\n"
                              "        n = step(n);\n"
                              "    if (n & 2)\n"
                              "        sink(2);\n"
                              "    sink(3);\n"
                              "    return hook(n) + 1;\n"
                              "}\n";

/* With each thing that GCC could get wrong: no head count, discriminators and a suffix. */
static const char samples[] = "work:9000:0\n"
                              " 2: 1000\n"
                              " 3: 1000\n"
                              " 5: 1000\n"
                              " 6.1: 345\n"
                              " 6.2: 12\n"
                              " 7: 1000\n"
                              " 8: 1000 twice:900 elsewhere:100\n"
                              " 4: step:1578\n"
                              "  2: 789\n"
                              "  3: 789\n"
                              "work.cold:5:5\n"
                              " 2: 5\n"
                              "twice:900:900\n"
                              " 2: 900\n";

Test(gcov, gcc_applies_lines_inlinees_and_call_targets)
{
    require_tool("gcc-12");
    test_daemon *daemon = daemon_start(NULL);
    const char *profile = temp_path("app.afdo"), *dump = temp_path("dump");
    daemon_push(daemon, "app", samples);
    const char *warnings = cli_ok(daemon, "export", "app", "--format", "gcov", "-o", profile).err;
    daemon_stop(daemon);
    expect_contains(warnings, "replaced by estimates");
    expect_contains(warnings, "the same up to a dot");

    run_result built = run_ok(
        ARGS("gcc-12", "-O2", "-g", "-S", "-o", "-", temp_text("app.c", program),
             format("-fauto-profile=%s", profile), format("-fdump-tree-optimized=%s", dump)));
    expect_text(built.err, "");
    const char *blocks = file_read(dump).data;
    expect_contains(blocks, "[count: 1000]:\n  # DEBUG BEGIN_STMT\n  sink (0);");
    expect_contains(blocks, "[count: 345]");
    expect_contains(blocks, "[count: 789]");
    expect_contains(blocks, "== twice)");
}

Test(gcov, options_reach_exports_and_snapshots)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", "[f]:500:1\n 1: 500\n[f:2 @ g]:3:3\n 1: 3\n[h]:1:1\n 1: 1\n");
    blob plain = daemon_fetch(daemon, "app/export?format=gcov");
    expect_same(plain, as_gcov(daemon, "app", "2"));
    daemon_push_blob(
        daemon, "fitted",
        daemon_fetch(daemon, format("app/export?format=gcov&max_size=%zu", plain.size - 1)));
    expect_text(daemon_text(daemon, "fitted"), "f:503:1\n 1: 500\n 2: g:3\n  1: 3\n");

    json_object *made = parse_json(cli_ok(daemon, "snapshot", "create", "app", "--format", "gcov",
                                          "--gcov-version", "LLVM", "--json")
                                       .out);
    expect_same(daemon_fetch(daemon, format("app/snapshots/%s", field_text(made, "/sha256"))),
                as_gcov(daemon, "app", "llvm"));

    expect_contains(cli(daemon, "export", "app", "--gcov-version", "1", "-o", "-").err,
                    "only for --format gcov");
    expect_error(daemon_get(daemon, "/v1/profiles/app/export?format=gcov&gcov_version=3"), 400,
                 "bad_parameter", "2, 1 or llvm");
    expect_contains(cli(daemon, "export", "app", "--format", "gcov", "--md5", "-o", "-").err,
                    "no MD5 names");
    daemon_stop(daemon);
}
