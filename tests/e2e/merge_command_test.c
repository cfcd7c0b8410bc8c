/* `profhub merge`, which needs no daemon. */
#include "base/array.h"
#include "support/daemon.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define ONE "main:10:1\n 1: 10\n"
#define BAD "main:10:1\n 1: ten\n"

#define merge_args(...) ARGS(program_path("profhub"), "merge", __VA_ARGS__)
#define merge(...) run(merge_args(__VA_ARGS__))
#define merged_text(...) run_ok(merge_args("--text", "-o", "-", __VA_ARGS__)).out

static void start(void)
{
    cr_assert_eq(chdir(temp_dir()), 0);
    cr_assert_eq(mkdir("dir", 0777), 0);
    temp_text("one", ONE);
    temp_text("bad", BAD);
    temp_text("out", "old");
}

static const char *one_times(unsigned times)
{
    return format("main:%u:%u\n 1: %u\n", 10 * times, times, 10 * times);
}

static void expect_refusal(run_result result, int status, const char *cause)
{
    cr_expect_eq(result.status, status, "%s: %s", cause, result.err);
    expect_contains(result.err, cause);
    expect_text(file_read("out").data, "old");
}

Test(merge_command, gives_the_bytes_of_push_and_export_in_any_order_and_with_any_threads,
     .init = start)
{
    enum { FILES = 12 };
    test_daemon *daemon = daemon_start(NULL);
    for (unsigned kind = 0; kind < RANDOM_KINDS; kind++) {
        random_source source = {kind};
        const char *paths[FILES + 1] = {0}, *name = format("p%u", kind);
        for (size_t i = 0; i < FILES; i++)
            paths[i] =
                temp_text(format("f%zu", i),
                          keep_with(random_profile(&source, kind, RANDOM_CONFLICTING), free));
        paths[1] = paths[0];
        run_ok(cli_args(daemon, args_join(ARGS("push", name), paths)));
        const char *const *options[] = {ARGS("--allow-empty"),
                                        ARGS("--format", "text", "--layout", "flat"),
                                        ARGS("--md5", "--compress", "--max-size", "1KiB")};
        for (size_t run = 0; run < 3 * PH_LENGTH(options); run++) {
            size_t order[FILES];
            random_order(&source, order, FILES);
            const char *const *args =
                args_join(ARGS("-j", ARGS("1", "2", "7")[run % 3]), options[run / 3]);
            for (size_t i = 0; i < FILES; i++)
                args = args_join(args, ARGS(paths[order[i]]));
            if (run % 3 == 0)
                run_ok(cli_args(
                    daemon, args_join(ARGS("export", name, "-o", "exported", "--allow-outliers"),
                                      options[run / 3])));
            run_ok(args_join(merge_args("-o", "out"), args));
            expect_same(file_read("out"), file_read("exported"));
        }
    }
    daemon_stop(daemon);
}

Test(merge_command, reads_all_that_push_reads_and_counts_every_copy, .init = start)
{
    cr_assert_eq(mkdir("dir/deep", 0777), 0);
    temp_text("dir/a", ONE);
    temp_text("dir/deep/b", ONE);
    temp_text("dir/.hidden", BAD);
    run_ok(ARGS("gzip", "dir/deep/b"));
    run_ok(ARGS("tar", "czf", "two.tgz", "dir"));
    expect_text(merged_text("dir", "one", "one", "--weighted-input=3,two.tgz"), one_times(10));
    expect_text(
        run_with_input(merge_args("--text", "-o", "-", "-", "one"), file_read("two.tgz")).out,
        one_times(3));
    expect_text(run_with_input(merge_args("--text", "-o", "-", "-f", "-"), blob_of("2,dir\n")).out,
                one_times(4));
    expect_text(merge("two.tgz", "one", "--text", "-o", "out").out,
                format("Merged 3 files of %zu B in all.\nWrote 17 B to out.\n",
                       2 * strlen(ONE) + file_read("dir/deep/b.gz").size));
}

Test(merge_command, names_a_bad_input_and_leaves_the_output, .init = start)
{
    temp_text("contexts", "[main]:10:1\n 1: 10\n");
    run_ok(ARGS("tar", "cf", "mixed.tar", "one", "bad"));
    run_ok(ARGS("tar", "cf", "contexts.tar", "contexts"));
    temp_file("cut.tar", blob_copy(file_read("mixed.tar").data, 520));
    run_ok(merge_args("one", "--function=none", "--allow-empty", "-o", "empty"));
    expect_refusal(merge("one", temp_text("blank", ""), "-o", "out"), 1,
                   "blank:1: the file is empty");
    expect_refusal(merge("one", "bad", "-o", "out"), 1, "bad:2: ");
    expect_refusal(merge("mixed.tar", "-o", "out"), 1, "mixed.tar(bad):2: ");
    expect_refusal(merge("one", "cut.tar", "-o", "out"), 1, "cut.tar: ");
    expect_refusal(merge("one", "missing", "-o", "out"), 1, "missing: No such file");
    expect_refusal(merge("one", "dir", "-o", "out"), 1, "dir: no files");
    expect_refusal(merge("one", "contexts", "--failure-mode=warn", "-o", "out"), 1, "contexts: ");
    expect_refusal(merge("one", "contexts.tar", "-o", "out"), 1, "contexts.tar: ");
    expect_refusal(merge("bad", "--failure-mode=all", "--sample", "-o", "out"), 1, "none of the");
    expect_refusal(merge("empty", "-o", "out"), 1, "--allow-empty");
    expect_refusal(merge("contexts", "--binary", "-o", "out"), 1, "cannot hold");
    expect_refusal(merge("one", "--trim-cold", "-o", "out"), 1, "needs contexts");
    expect_refusal(merge("one", "-o", "/dev/full"), 1, "No space left");
    expect_text(run_ok(ARGS("find", "-name", ".profhub-*")).out, "");

    run_result skipping =
        merge("mixed.tar", "bad", "one", "--failure-mode=all", "--text", "--json", "-o", "out");
    expect_contains(skipping.err, "bad:2: warning: skipped: ");
    expect_contains(skipping.out, "\"files\":2,\"skipped\":2,");
    expect_text(file_read("out").data, one_times(2));
}

Test(merge_command, refuses_wrong_options_by_name, .init = start)
{
    static const char *const cases[][2] = {
        {"--instr", "unknown option '--instr'"},
        {"-sparse=true", "unknown option '-sparse'"},
        {"--gcc", "unknown option '--gcc'"},
        {"-fs-discriminator-pass=base", "unknown option '-fs-discriminator-pass'"},
        {"--tex", "unknown option '--tex'"},
        {"--build=1", "unknown option '--build'"},
        {"--format=bolt", "only a daemon"},
        {"--format=yaml", "unknown format 'yaml'"},
        {"--layout=nest", "--layout must be"},
        {"--cold-frames=2", "--cold-frames is only for --merge-cold"},
        {"--use-md5=2", "--use-md5 must be true or false"},
        {"--failure-mode=some", "must be any|all|warn"},
        {"--weighted-input=one", "a whole weight above 0"},
        {"--sample-frame-depth-for-cold-context=0", "from 1 to"},
        {"-j8x", "--num-threads must be"},
        {"-f", "--input-files needs a value"}};
    for (size_t i = 0; i < PH_LENGTH(cases); i++)
        expect_refusal(merge("one", "-o", "out", cases[i][0]), 2, cases[i][1]);
    expect_refusal(merge("one"), 2, "needs -o FILE");
    expect_refusal(merge("-o", "out"), 2, "at least one FILE");
    expect_refusal(merge("-", "-r", "-", "-o", "out"), 2, "only once");
    expect_refusal(merge("one", "--function=a", "--function=b", "-o", "out"), 2, "function");
}

Test(merge_command, counts_its_old_output_only_on_request, .init = start)
{
    temp_text("dir/a", ONE);
    cr_expect_eq(merge("dir", "--text", "-o", "dir/sum").status, 0);
    cr_assert_eq(symlink("dir/sum", "link"), 0);
    expect_refusal(merge("dir", "--text", "-o", "./dir/sum"), 1, "is in the input directory dir");
    expect_refusal(merge("dir/", "--text", "-o", "link"), 1, "is in the input directory dir/");
    cr_expect_eq(merge("dir/sum", "one", "--text", "-o", "dir/sum").status, 0);
    expect_text(file_read("dir/sum").data, one_times(2));
    expect_contains(merge("--sample", "dir", "--text", "-o", "dir/sum").err, "count too");
    expect_text(file_read("dir/sum").data, one_times(3));
}

Test(merge_command, warns_of_what_it_loses_or_ignores, .init = start)
{
    temp_text("vtables", ONE " 1: vtables _ZTV1A:3\n");
    temp_text("empty", "main:0:0\n 1: 0\n");
    temp_text("symbols", "f\n");
    run_result result = merge("vtables", "empty", "--weighted-input=18446744073709551615,one",
                              "--text", "--use-md5", "--prof-sym-list=symbols", "-o", "out");
    cr_expect_eq(result.status, 0);
    for (const char *const *warning =
             ARGS("vtable counts are left out", "empty: warning: the file has no samples",
                  "counts saturate", "--use-md5 is ignored", "cannot hold the symbol list");
         *warning; warning++)
        expect_contains(result.err, *warning);
}

Test(merge_command, keeps_a_similar_output_on_request, .init = start)
{
    temp_text("out", one_times(5));
    temp_text("other", "f:90:1\n 1: 90\n");
    expect_contains(merge("one", "--text", "--if-similarity-below=0.9", "--json", "-o", "out").out,
                    "\"written\":false");
    expect_text(file_read("out").data, one_times(5));
    cr_expect_eq(merge("other", "--text", "--if-similarity-below=0.9", "-o", "out").status, 0);
    expect_same(file_read("out"), file_read("other"));
}

Test(merge_command, renames_within_contexts_probes_vtables_and_hashes, .init = start)
{
    temp_text("renames", "f h\ng h\nh f\n_ZTV1A _ZTV1B\n");
    temp_text("contexts",
              "[f:1 @ g]:5:1\n 1: 5 f:1 g:2 h:4\n 1: vtables _ZTV1A:3\n !CFGChecksum: 7\n"
              "[g:1 @ f]:4:1\n 1: 4\n !CFGChecksum: 7\n !Attributes: 1\n"
              "[f:1 @ f]:8:1\n 1: 8\n !CFGChecksum: 9\n");
    run_result result = merge("contexts", "-r", "renames", "--text", "--vtables", "-o", "-");
    expect_text(result.out, "[h:1 @ h]:9:2\n 1: 9 f:4 h:3\n 1: vtables _ZTV1B:3 \n"
                            " !CFGChecksum: 7\n !Attributes: 1\n");
    expect_contains(result.err, "8 samples are left out");

    run_ok(merge_args(temp_text("f", "f:3:1\n 1: 3\n"), "--md5", "-o", "hashed"));
    expect_text(merged_text("hashed", "-r", "renames"), "h:3:1\n 1: 3\n");
}

Test(merge_command, drops_no_list_silently, .init = start)
{
    temp_text("twice", "2,one\n");
    temp_text("thrice", "3,one\n");
    for (const char *const *option = ARGS("-f", "-r", "-prof-sym-list"); *option; option++)
        expect_refusal(merge("one", *option, "/dev/null", *option, "/dev/null", "-o", "out"), 2,
                       "can be given only once");
    run_result result = run_ok(merge_args("-sample", "-text", "-f", "twice", "-f", "thrice"));
    expect_text(result.out, one_times(3));
    expect_contains(result.err, "only the last --input-files counts");
}

Test(merge_command, reads_lists_as_editors_save_them, .init = start)
{
    temp_text("a file, with a comma", ONE);
    temp_text("list", "\xef\xbb\xbf"
                      "one\r\n\r\n\t# a comment\r\n 2,a file, with a comma \r\none");
    temp_text("renames", "\xef\xbb\xbf# old new\r\n \r\n main\tstart \r\n");
    expect_text(merged_text("-f", "list", "-r", "renames"), "start:40:4\n 1: 40\n");
    run_ok(merge_args("one", "--prof-sym-list", temp_text("clean", "f\ng\n"), "-o", "wanted"));
    run_ok(merge_args("one", "--prof-sym-list", temp_text("saved", "\xef\xbb\xbfg \r\n\r\n\tf"),
                      "-o", "found"));
    expect_same(file_read("found"), file_read("wanted"));

    temp_file("utf16", (blob){"\xff\xfe"
                              "f\0\n\0",
                              6});
    temp_text("old-mac", "f g\rh i\r");
    temp_text("long", format("\n%65537d\n", 1));
    for (const char *const *option = ARGS("-f", "-r", "-prof-sym-list"); *option; option++) {
        expect_refusal(merge("one", *option, "utf16", "-o", "out"), 1,
                       "utf16:1: the file is binary or UTF-16");
        expect_refusal(merge("one", *option, "old-mac", "-o", "out"), 1,
                       "old-mac:1: lines end with CR");
        expect_refusal(merge("one", *option, "long", "-o", "out"), 1, "long:2: the line is over");
        expect_refusal(merge("one", *option, "missing", "-o", "out"), 1, "missing: No such file");
    }
    expect_refusal(merge("-f", temp_text("list", "one\n0.5,one\n"), "-o", "out"), 1,
                   "list:2: expected a whole weight");
    expect_refusal(merge("one", "-r", temp_text("renames", "name a b\n"), "-o", "out"), 1,
                   "renames:1: expected an old name");
    expect_refusal(merge("one", "-r", temp_text("renames", "a caf\xe9\n"), "-o", "out"), 1,
                   "not UTF-8");
}
