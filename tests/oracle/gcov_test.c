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
                              " 9: 5\n"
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
    expect_text(daemon_text(daemon, "fitted"), "f:506:1\n 1: 500\n 2: 3\n 2: g:3\n  1: 3\n");

    json_object *made = parse_json(cli_ok(daemon, "snapshot", "create", "app", "--format", "gcov",
                                          "--gcov-version", "LLVM", "--json")
                                       .out);
    expect_same(daemon_fetch(daemon, format("app/snapshots/%s", field_text(made, "/sha256"))),
                as_gcov(daemon, "app", "llvm"));

    expect_contains(cli(daemon, "export", "app", "--gcov-version", "1", "-o", "-").err,
                    "only for --format gcov");
    expect_error(daemon_get(daemon, "/v1/profiles/app/export?format=gcov&gcov_version=4"), 400,
                 "bad_parameter", "2, 3, 1 or llvm");
    expect_contains(cli(daemon, "export", "app", "--format", "gcov", "--md5", "-o", "-").err,
                    "no MD5 names");
    daemon_stop(daemon);
}

/* The blocks of the optimised program, with their counts. */
static const char *blocks_from(const char *gcc, const char *source, blob profile)
{
    require_tool(gcc);
    const char *dump = temp_path("dump");
    run_result built = run_ok(ARGS(gcc, "-O2", "-g", "-S", "-o", "-", source,
                                   format("-fauto-profile=%s", temp_file("app.afdo", profile)),
                                   format("-fdump-tree-optimized=%s", dump)));
    expect_text(built.err, "");
    return file_read(dump).data;
}

Test(gcov, gcc_12_gets_a_count_for_a_call_that_was_inlined_only_when_sampled)
{
    static const char source[] = "void inlined(void), rare(void), other(void);\n"
                                 "void work(int n)\n"
                                 "{\n"
                                 "    if (n & 1)\n"
                                 "        inlined();\n"
                                 "    else if (n & 2)\n"
                                 "        rare();\n"
                                 "    other();\n"
                                 "}\n";
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", "work:2900:1000\n 2: 1000\n 6: 1000\n 3: inlined:900\n  1: 900\n");
    const char *blocks =
        blocks_from("gcc-12", temp_text("app.c", source), as_gcov(daemon, "app", "2"));
    daemon_stop(daemon);
    expect_contains(blocks, "[count: 900]:\n  # DEBUG BEGIN_STMT\n  inlined ();");
}

static const char *field_file(const char *name)
{
    return corpus_path(format("field/%s", name));
}

Test(gcov, version_3_is_read_and_gcc_16_applies_it)
{
    const char *source = field_file("gcov-version-3/mix.c");
    blob original = file_read(field_file("gcov-version-3/v3.afdo"));
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "two", field_file("gcov-version-3/v2.afdo"));
    cli_ok(daemon, "push", "three", field_file("gcov-version-3/v3.afdo"));
    expect_text(daemon_text(daemon, "three"), daemon_text(daemon, "two"));
    blob ours = as_gcov(daemon, "two", "3");
    daemon_push_blob(daemon, "again", ours);
    expect_text(daemon_text(daemon, "again"), daemon_text(daemon, "two"));
    daemon_stop(daemon);

    enum { END_OF_SUMMARY = 384 };
    expect_same(blob_copy(ours.data, END_OF_SUMMARY), blob_copy(original.data, END_OF_SUMMARY));
    const char *blocks = blocks_from("gcc-16", source, ours);
    expect_contains(blocks, "(hot)");
    expect_text(blocks, blocks_from("gcc-16", source, original));
}

Test(gcov, gcc_16_applies_lines_inlinees_and_call_targets)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", samples);
    const char *blocks =
        blocks_from("gcc-16", temp_text("app.c", program), as_gcov(daemon, "app", "3"));
    daemon_stop(daemon);
    expect_contains(blocks, "(hot)");
    expect_contains(blocks, "== twice)");
}

Test(gcov, gcc_gets_the_sum_of_a_function_and_its_clones)
{
    const char *source = field_file("gcov-clone-suffix/area.c");
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "app", field_file("gcov-clone-suffix/p.txt"));
    daemon_push(daemon, "summed",
                "main:10:1\n 1: 1\n 2: 9\narea:8005:3\n 0: 3\n 2: 4001\n 3: 4001\n");
    expect_contains(blocks_from("gcc-12", source, as_gcov(daemon, "app", "2")), "[count: 903]");
    expect_text(blocks_from("gcc-16", source, as_gcov(daemon, "app", "3")),
                blocks_from("gcc-16", source, as_gcov(daemon, "summed", "3")));
    daemon_stop(daemon);
}

Test(gcov, clones_are_summed_as_inlinees_and_targets_too_but_other_suffixes_stay)
{
    static const char clones[] = "f.isra.0.constprop.1:16:2\n 1: 9 g:4 g.part.0:5\n"
                                 " 2: h.isra.0:3\n  1: 3\n 2: h:4\n  1: 4\n"
                                 "f.cold:8:8\n 5: 8\nf._omp_fn.0:7:1\n 1: 7\nf.colder:6:1\n 1: 6\n";
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", clones);
    daemon_push_blob(daemon, "gcc", as_gcov(daemon, "app", "3"));
    expect_text(daemon_text(daemon, "gcc"), "f:24:2\n 1: 9 g:9\n 5: 8\n 2: h:7\n  1: 7\n"
                                            "f._omp_fn.0:7:1\n 1: 7\nf.colder:6:1\n 1: 6\n");
    daemon_push_blob(daemon, "llvm", as_gcov(daemon, "app", "llvm"));
    expect_text(daemon_text(daemon, "llvm"), daemon_text(daemon, "app"));
    expect_contains(cli_ok(daemon, "export", "app", "--format=gcov", "-o", temp_path("out")).err,
                    "the same up to a dot");
    daemon_stop(daemon);
}

Test(gcov, match_goes_by_the_rule_of_the_binarys_compiler)
{
    static const char *const cases[][2] = {{"gcc-12", "matches"}, {"clang-22", "suffix"}};
    const char *binary = temp_path("area");
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "app", field_file("match-gcc-clones/p.txt"));
    daemon_push(daemon, "other", "gone.constprop.0:9:1\n 1: 9\n");
    for (size_t i = 0; i < 2; i++) {
        require_tool(cases[i][0]);
        run_ok(ARGS(cases[i][0], "-O2", "-g", "-o", binary, field_file("match-gcc-clones/area.c")));
        json_object *answer = parse_json(cli_ok(daemon, "match", "app", binary, "--json").out);
        expect_text(field_text(answer, "/verdict"), cases[i][1]);
        expect_count(field_count(answer, "/samples/matching"), i ? 10 : 8012);
        answer = parse_json(cli_ok(daemon, "match", "other", binary, "--json").out);
        expect_count(field_count(answer, "/samples/missing"), 9);
    }
    daemon_stop(daemon);
}
