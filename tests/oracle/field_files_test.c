/* The files that users bring, from the corpus's field reports, and the exports that they ask for.
 */
#include "support/comparison.h"

#include <criterion/criterion.h>
#include <string.h>

static const char *field_file(const char *name)
{
    require_tool("llvm-profdata-22");
    return corpus_path(format("field/%s", name));
}

Test(field_files, compressed_ones_read_as_if_they_were_not)
{
    static const char *const files[][2] = {
        {"app.afdo.xz", "xz"}, {"app.txt.bz2", "bzip2"}, {"cpu.pprof.zst", "zstd"}};
    require_tool("lz4");
    test_daemon *daemon = daemon_start(NULL);
    for (size_t i = 0; i < 3; i++) {
        const char *path = field_file(format("compressed-xz-bz2-zst/%s", files[i][0]));
        const char *method = files[i][1], *as_is = format("plain%zu", i),
                   *again = format("lz4-%zu", i);
        require_tool(method);
        run_result unpacked = run_ok(ARGS(method, "-dc", path));
        const char *plain = temp_file("plain", (blob){unpacked.out, unpacked.out_size});
        run_ok(ARGS("lz4", "-qf", plain, temp_path("plain.lz4")));
        cli_ok(daemon, "push", method, path);
        cli_ok(daemon, "push", as_is, plain);
        cli_ok(daemon, "push", again, temp_path("plain.lz4"));
        expect_text(daemon_text(daemon, method), daemon_text(daemon, as_is));
        expect_text(daemon_text(daemon, again), daemon_text(daemon, as_is));
        if (!strstr(path, ".pprof"))
            expect_text(daemon_text(daemon, method), llvm_merged_text(ARGS(plain)));
    }
    daemon_stop(daemon);
}

Test(field_files, an_archive_gives_its_profiles)
{
    const char *archive = field_file("unnamed-foreign-formats/profiles.tar.gz");
    run_ok(ARGS("tar", "xf", archive, "-C", temp_dir()));
    const char *wanted = llvm_merged_text(ARGS(temp_path("a.txt"), temp_path("b.txt")));
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "client", archive);
    daemon_push_blob(daemon, "http", file_read(archive));
    expect_text(daemon_text(daemon, "client"), wanted);
    expect_text(daemon_text(daemon, "http"), wanted);
    daemon_stop(daemon);
}

Test(field_files, joined_binary_ones_are_refused)
{
    run_result joined = run_ok(ARGS("cat", field_file("concatenated-binary/a.afdo"),
                                    field_file("concatenated-binary/b.afdo")));
    test_daemon *daemon = daemon_start(NULL);
    run_result pushed = run_with_input(cli_args(daemon, ARGS("push", "app", "-")),
                                       (blob){joined.out, joined.out_size});
    expect_count(pushed.status, 1);
    expect_contains(pushed.err, "373 bytes follow the last section");
    expect_contains(pushed.err, "push each on its own");
    expect_count(daemon_get(daemon, "/v1/profiles/app/export").status, 404);
    daemon_stop(daemon);
}

Test(field_files, foreign_ones_are_refused_by_name_with_the_next_step)
{
    const struct {
        const char *content;
        const char *name;
        const char *next_step;
    } cases[] = {
        {file_read(field_file("unnamed-foreign-formats/instr.proftext")).data,
         "instrumentation profile", "-fprofile-use"},
        {file_read(field_file("unnamed-foreign-formats/perf.script")).data, "'perf script'",
         "--perf-data"},
        {file_read(field_file("unnamed-foreign-formats/stacks.folded")).data, "folded stacks",
         "profhub collect"},
        {"  4005dc 0x4005dc/0x400634/P/-/-/1\n", "'perf script'", "--perf-data"},
        {"main 5\nmain;std::vector<int>::at 23\n", "folded stacks", "profhub collect"},
        {"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n",
         "Git LFS pointer", "git lfs pull"},
        {"{\"resourceProfiles\":[{\"scopeProfiles\":[]}]}", "OTLP", "as pprof"},
        {"\x0a\x0a\x0a\x02\x10\x01\x12\x04\x12\x02\x18\x01\x12\x03\x2a\x01x", "OTLP", "as pprof"},
        {"1 main 1c 1 lookup_hop 0 0 23\n", "BOLT profile", "llvm-bolt"},
        {"no_lbr cycles:u:\n1 main 1c 23\n", "BOLT profile", "llvm-bolt"},
        {"---\nheader:\n  profile-version: 1\n", "BOLT profile", "llvm-bolt"},
        {"v1\nf main\nc 0 2 1\n", "Propeller profile", "-fbasic-block-sections"},
        {"!main\n!!0 2 1\n", "Propeller profile", "-fbasic-block-sections"},
        {"GO PREPROFILE V1\nmain.main\nmain.encode\n4 30\n", "Go's preprocessed", "pprof file"},
        {"<!DOCTYPE html>\n<title>Sign in</title>\n", "a web page", "download"},
    };
    test_daemon *daemon = daemon_start(NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        run_result pushed = cli(daemon, "push", "app", temp_text("file", cases[i].content));
        expect_count(pushed.status, 1);
        expect_contains(pushed.err, cases[i].name);
        expect_contains(pushed.err, cases[i].next_step);
    }
    /* A profile with a slip in it keeps its own error, whatever the slip looks like. */
    expect_contains(cli(daemon, "push", "app", temp_text("file", "f:1:1\nmain;f 5\n")).err,
                    "main;f 5");
    daemon_stop(daemon);
}

Test(field_files, every_llvm_reads_the_default_export_of_a_profile_with_vtables)
{
    static const int versions[] = {14, 19, 22};
    static const char *const formats[] = {"extbinary", "text", "binary"};
    require_tool("llvm-profdata-14");
    require_tool("llvm-profdata-19");
    const char *source = field_file("vtables-break-old-llvm/p.txt"), *path = temp_path("export");
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "app", source);
    for (size_t f = 0; f < 3; f++) {
        expect_contains(cli_ok(daemon, "export", "app", "--format", formats[f], "-o", path).err,
                        "--vtables writes them");
        for (size_t v = 0; v < 3; v++)
            expect_text(file_read(llvm_merged_file(versions[v], ARGS("--text", path))).data,
                        "draw:3001:1\n 1: 1\n 3: 3000 _ZN1A1fEv:2000 _ZN1B1fEv:1000\n");
    }

    cr_expect_null(
        strstr(cli_ok(daemon, "export", "app", "--no-vtables", "-o", path).err, "vtable"));
    expect_same(file_read(path), daemon_fetch(daemon, "app/export"));
    cr_expect_null(strstr(cli_ok(daemon, "export", "app", "--vtables", "-o", path).err, "vtable"));
    expect_text(llvm_merged_text(ARGS(path)), llvm_merged_text(ARGS(source)));
    expect_error(daemon_get(daemon, "/v1/profiles/app/export?vtables=true&no_vtables=true"), 400,
                 "bad_parameter", "cannot go with");
    daemon_stop(daemon);
}

static const char *text_export(const test_daemon *daemon, const char *const *options)
{
    return run_ok(cli_args(daemon, args_join(ARGS("export", "app", "--format", "text", "-o", "-"),
                                             options)))
        .out;
}

/* One daemon answers them all, so a cached file that ignored the pattern would show. */
static void expect_filters_like_llvm(const char *source, const char *const *patterns)
{
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "app", source);
    for (; *patterns; patterns++) {
        const char *keep = format("--function=%s", *patterns);
        const char *drop = format("--no-function=%s", *patterns);
        expect_text(text_export(daemon, ARGS(keep)), llvm_merged_text(ARGS(keep, source)));
        expect_text(text_export(daemon, ARGS(drop)), llvm_merged_text(ARGS(drop, source)));
        expect_text(text_export(daemon, ARGS("--function=.", drop)),
                    llvm_merged_text(ARGS("--function=.", drop, source)));
    }
    daemon_stop(daemon);
}

Test(field_files, function_filters_choose_the_records_that_llvm_does)
{
    expect_filters_like_llvm(field_file("no-function-filter/p.txt"),
                             ARGS("flush_queue", "^lookup", "hop$|checksum16", "(ue){2}",
                                  "^[[:alpha:]]{5}_q", "[^a-o_]+_", "[\\q]", "p\\acket"));
}

Test(field_files, function_filters_see_whole_contexts_and_microsofts_names)
{
    require_tool("llvm-profdata-22");
    expect_filters_like_llvm(temp_text("contexts",
                                       "[main:3 @ f]:9:1\n 1: 9\n[f:2.1 @ g]:5:1\n 1: 5\n"
                                       "[?h@@YAXXZ]:2:1\n 1: 2\n"),
                             ARGS("^main", "f$", ":2\\.1 @ g", "?h@@YAXXZ"));
}

Test(field_files, function_filters_follow_the_layout_and_reach_hashes_and_snapshots)
{
    const char *source = field_file("no-function-filter/p.txt"), *path = temp_path("export");
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "app", source);
    expect_text(text_export(daemon, ARGS("--layout=flat", "--function=checksum")),
                llvm_merged_text(
                    ARGS("--convert-sample-profile-layout=flat", "--function=checksum", source)));

    json_object *made = parse_json(
        cli_ok(daemon, "snapshot", "create", "app", "--format=text", "--function=flush", "--json")
            .out);
    expect_text(daemon_fetch(daemon, format("app/snapshots/%s", field_text(made, "/sha256"))).data,
                "flush_queue:700:7\n 1: 7\n 2: 693\n");

    const char *hashed = llvm_merged_file(22, ARGS("--extbinary", "--use-md5", source));
    cli_ok(daemon, "push", "hashed", hashed);
    expect_contains(cli_ok(daemon, "export", "hashed", "--function=flush_queue", "-o", path).err,
                    "only by their hash");
    expect_text(llvm_merged_text(ARGS(path)),
                llvm_merged_text(ARGS("--function=flush_queue", hashed)));
    daemon_stop(daemon);
}

Test(field_files, a_function_filter_that_cannot_work_is_refused)
{
    static const char *const cases[][3] = {
        {"--function=(a", "--md5", "'(a' is not valid"},
        {"--function=((((a){999}){999}){999}){999}", "--md5", "is not valid"},
        {"--function=(a|aa)+$", "--md5", "takes too much work"},
        {"--function=(a)\\1", "--md5", "has a back-reference"},
        {"--function=absent", "--md5", "leave no record"},
        {"--no-function=a", "--no-function=b", "given twice"},
    };
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab:1:1\n");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        run_result refused =
            cli(daemon, "export", "app", cases[i][0], cases[i][1], "-o", temp_path("out"));
        cr_expect_neq(refused.status, 0);
        expect_contains(refused.err, cases[i][2]);
    }
    daemon_stop(daemon);
}
