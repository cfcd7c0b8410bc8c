/* blocks_test.c: IR on its own, and pushed beside the samples of a program. */
#include "support/bodies.h"
#include "support/daemon.h"
#include "support/graphs.h"

#include <criterion/criterion.h>

static const char source[] = "volatile int v;\n"
                             "void often(void); void seldom(void); void once(void);\n"
                             "int main(void) {\n"
                             "    once();\n"
                             "    while (v < 1000) {\n"
                             "        if (v == 0)\n"
                             "            often();\n"
                             "        else\n"
                             "            seldom();\n"
                             "        v++;\n"
                             "    }\n"
                             "    return v;\n"
                             "}\n";

/* As from a machine without branch records. The heuristics would take `v == 0` for unlikely. */
static const char samples[] =
    "main:3021:0\n 1: 10\n 2: 1010\n 3: 1000\n 4: 900\n 6: 100\n 7: 1000\n 9: 10\n";

static const char *compiled(const char *name, const char *text, const char *const *options)
{
    require_ir_reader();
    require_tool("clang-22");
    run_ok(args_join(ARGS("clang-22", "-c", "-emit-llvm", "-fno-discard-value-names", "-x", "c",
                          temp_text("source", text), "-o", temp_path(name)),
                     options));
    return temp_path(name);
}

static test_daemon *daemon_with_ir(void)
{
    const char *ir = compiled("main.bc", source, ARGS("-g"));
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?build=v1", samples);
    expect_field(daemon_query(daemon, "app/inline"), "/candidates", "[]");
    expect_contains(cli_ok(daemon, "push-ir", "app", ir).out, "stored 1 function for build v1");
    return daemon;
}

static json_object *block_named(json_object *reply, const char *name)
{
    for (size_t i = 0;; i++) {
        json_object *block = field(reply, format("/functions/0/blocks/%zu", i));
        if (strcmp(field_text(block, "/name"), name) == 0)
            return block;
    }
}

Test(blocks, the_hottest_call_heads_inline_without_call_targets)
{
    test_daemon *daemon = daemon_with_ir();
    expect_field(daemon_query(daemon, "app/inline"), "/candidates/0",
                 "{'caller':'main','location':'4','callee':'often','count':900,'head_estimate':0,"
                 "'target_count':0,'inlined':false,'estimated':true,'size':0,'hot':true}");
    expect_contains(cli_ok(daemon, "callees", "app", "main").out, "6         direct   ~100");
    expect_field(daemon_query(daemon, "app/graph"), "/edges/2",
                 "{'caller':'main','callee':'once','weight':10,'estimated':true}");
    expect_text(daemon_text(daemon, "app"), samples);

    daemon_restart(daemon);
    daemon_push(daemon, "app?build=v1", "main:0:0\n 4: 0 often:7\n");
    json_object *ranked = daemon_query(daemon, "app/inline");
    expect_field(ranked, "/candidates/0/callee", "'seldom'");
    expect_field(ranked, "/candidates/2/estimated", "false");
    expect_count(field_length(ranked, "/candidates"), 3);

    daemon_push(daemon, "app?build=v2", samples);
    expect_field(daemon_query(daemon, "app/inline?build=v2"), "/candidates", "[]");
    daemon_stop(daemon);
}

Test(blocks, samples_replace_the_heuristics_and_follow_pushes)
{
    test_daemon *daemon = daemon_with_ir();
    expect_field(daemon_query(daemon, "app/function?function=main"), "/has_ir", "true");
    json_object *reply = daemon_query(daemon, "app/blocks?function=main");
    expect_field(reply, "/functions/0/entry_count", "10");
    expect_field(block_named(reply, "if.then"), "/lines", "[7]");
    expect_field(block_named(reply, "if.then"), "/samples", "900");
    expect_field(block_named(reply, "if.then"), "/count", "900");
    expect_field(block_named(reply, "while.body"), "/successors/0",
                 "{'block':'if.then','probability':0.899999999907,'rule':'samples','hot':true}");
    expect_contains(cli_ok(daemon, "blocks", "app", "main", "--dot").out,
                    "count 900\\nsamples 900");

    daemon_push(daemon, "app?build=v1", "main:30:0\n 1: 30\n");
    expect_contains(cli_ok(daemon, "blocks", "app", "main").out, "with an entry count of 40:");

    daemon_push(daemon, "sparse", "main:5:0\n 1: 5\n");
    cli_ok(daemon, "push-ir", "sparse", temp_path("main.bc"));
    reply = daemon_query(daemon, "sparse/blocks?function=main&top=2");
    expect_count(field_length(reply, "/functions/0/blocks"), 2);
    expect_field(block_named(reply, "while.cond"), "/count", "160");
    expect_field(block_named(reply, "while.cond"), "/samples", "null");
    expect_field(block_named(reply, "while.body"), "/successors/0/rule", "'zero'");
    daemon_stop(daemon);
}

Test(blocks, a_loop_whose_exit_has_no_samples_runs_as_often_as_measured)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *text = "void work(void); int more(void);\nvoid f(void) {\n work();\n do\n  "
                       "work();\n while (more());\n}\n";
    for (const char *const *level = ARGS("-O0", "-O2"); *level; level++) {
        daemon_push(daemon, *level + 1, "f:2050:0\n 1: 50\n 3: 1000\n 4: 1000\n");
        cli_ok(daemon, "push-ir", *level + 1, compiled("f.bc", text, ARGS("-g", *level)));
        expect_field(daemon_query(daemon, format("%s/inline", *level + 1)), "/candidates/0/count",
                     "1000");
    }
    daemon_stop(daemon);
}

Test(blocks, names_from_ir_never_reach_an_export)
{
    test_daemon *daemon = daemon_with_ir();
    for (const char *const *name = ARGS("often", "seldom"); *name; name++) {
        daemon_query(daemon, "app/inline");
        daemon_push_blob(daemon, "app?build=v1",
                         body_extbinary(format("%s:1:1\n 1: 1\n", *name), 0, PH_WRITE_MD5));
        daemon_query(daemon, "app/inline");
        blob cached = daemon_fetch(daemon, "app/export");
        daemon_restart(daemon);
        expect_same(daemon_fetch(daemon, "app/export"), cached);
    }
    daemon_stop(daemon);
}

Test(blocks, a_constructor_is_counted_under_either_of_its_names)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", "f:9:0\n 1: 9 _ZN1AC2Ei:9\n");
    cli_ok(
        daemon, "push-ir", "app",
        compiled("f.bc", "void _ZN1AC1Ei(void);\nvoid f(void) {\n _ZN1AC1Ei();\n}\n", ARGS("-g")));
    expect_count(field_length(daemon_query(daemon, "app/inline"), "/candidates"), 1);
    daemon_stop(daemon);
}

static const char inlining[] = "void work(void);\n"
                               "static inline void step(void) {\n"
                               "    work();\n"
                               "}\n"
                               "void run(void) {\n"
                               "    step();\n"
                               "}\n";

Test(blocks, a_call_in_inlined_code_belongs_to_that_instance)
{
    const char *ir = compiled("run.bc", inlining, ARGS("-g", "-O2"));
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "nested", "run:50:0\n 1: step:50\n  1: 50\n");
    daemon_push(daemon, "cs",
                "[a:2 @ run]:1:30\n 3: 1\n[a:2 @ run:1 @ step]:30:0\n 1: 30\n"
                "[b:2 @ run]:1:4\n 3: 1\n");
    cli_ok(daemon, "push-ir", "nested", ir);
    cli_ok(daemon, "push-ir", "cs", ir);
    expect_contains(cli_ok(daemon, "inline", "nested").out, "work    [run:1 @ step]");
    expect_field(daemon_query(daemon, "nested/callees?function=step"), "/sites/0/count", "50");
    expect_field(daemon_query(daemon, "cs/callees?function=step"), "/sites/0/count", "30");
    expect_field(daemon_query(daemon, "cs/blocks?function=run"), "/functions/0/entry_count", "34");
    expect_contains(cli_ok(daemon, "blocks", "cs", "[b:2 @ run]").out, "entry count of 4:");
    daemon_stop(daemon);
}

Test(blocks, probes_place_the_samples)
{
    const char *ir =
        compiled("probes.bc", source, ARGS("-g", "-O1", "-fpseudo-probe-for-profiling"));
    test_daemon *daemon = daemon_start(NULL);
    /* Blocks have the probes 1 to 10, with those of their calls in between. */
    daemon_push(daemon, "app",
                "main:1:0\n 1: 10\n 3: 1010\n 4: 1000\n 5: 900\n 7: 100\n 9: 1000\n 10: 10\n"
                " !CFGChecksum: 1\n");
    expect_contains(cli(daemon, "push-ir", "app", compiled("lines.bc", source, ARGS("-g"))).err,
                    "-fpseudo-probe-for-profiling");
    cli_ok(daemon, "push-ir", "app", ir);
    json_object *best = field(daemon_query(daemon, "app/inline"), "/candidates/0");
    expect_field(best, "/callee", "'often'");
    expect_field(best, "/location", "'6'");
    daemon_stop(daemon);
}

Test(blocks, bad_ir_is_refused_with_its_cause)
{
    test_daemon *daemon = daemon_with_ir();
    const char *good = temp_path("main.bc");
    const char *const cases[][2] = {
        {temp_text("bad.ll", "define void @f() {\n  jump\n}\n"),
         "does not parse as LLVM IR: line 2"},
        {temp_file("cut.bc", blob_copy(file_read(good).data, 200)), "does not parse"},
        {temp_path("absent.ll"), "No such file"},
        {compiled("bare.bc", source, NULL), "no debug information"},
        {compiled("other.bc", inlining, ARGS("-g")), "matches no function"},
    };
    uint64_t seq = daemon_stat(daemon, "/seq");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        run_result result = cli(daemon, "push-ir", "app", cases[i][0]);
        expect_count(result.status, 1);
        expect_contains(result.err, cases[i][1]);
    }
    expect_count(cli(daemon, "push-ir", "app", good, cases[0][0]).status, 1);
    expect_contains(cli(daemon, "push-ir", "app", good, "--build", "v9").err, "no build 'v9'");

    run_result graphs = run_ok(ARGS(program_path("profhub-ir"), good));
    http_request post = {.path = "/v1/profiles/app/ir", .body = {graphs.out, graphs.out_size - 1}};
    expect_error(http_send(daemon->socket, post), 400, "bad_fragment", "cut short");
    expect_count(daemon_stat(daemon, "/seq"), seq);

    daemon_push(daemon, "app?build=v1", "other:1:1\n 1: 1\n");
    expect_contains(cli(daemon, "blocks", "app", "other").err, "no IR was pushed for 'other'");
    daemon_stop(daemon);
}

static run_result offline(const char *const *args)
{
    require_ir_reader();
    return run(cli_args(&(test_daemon){.socket = temp_path("absent")},
                        args_join(ARGS("blocks", "--ir"), args)));
}

Test(blocks, a_file_needs_no_daemon)
{
    const char *text =
        "define void @_Z1fi(i32 %n) !prof !0 {\r\n"
        "\"a\\22b\":\r\n  %z = icmp eq i32 %n, -1\r\n  br i1 %z, label %yes, label %0\r\n"
        "yes:\r\n  call void @g()\r\n  ret void\r\n"
        "0:\r\n  ret void\r\n}\r\n"
        "define void @g() {\r\n  ret void\r\n}\r\n"
        "!0 = !{!\"function_entry_count\", i64 80}\r\n";
    const char *file = temp_text("f.ll", format("\xef\xbb\xbf%s", text));
    expect_text(offline(ARGS(file, "f(int)")).out,
                "f(int), with an entry count of 80:\n"
                "BLOCK          FREQUENCY  RELATIVE  SPILL  COUNT  LINES  SUCCESSORS\n"
                "a\"b    18014398509481984         1      1     80  -      yes 37.50% (zero), #2 "
                "62.50% (zero)\n"
                "yes     6755399441055744     0.375  0.375     30  -      -\n"
                "#2     11258999068426240     0.625  0.625     50  -      -\n"
                "\nCALLS  CALLEE\n   30  g\n");
    json_object *classic = parse_json(offline(ARGS(file, "--json", "--rules", "Classic")).out);
    expect_field(classic, "/functions/0/blocks/1/relative", "0.5");
    expect_field(classic, "/functions/1/entry_count", "null");
    expect_contains(offline(ARGS(file, "--dot")).out, "label=\"a\\\"b\\n1\\ncount 80\"");
    expect_contains(offline(ARGS(file, "f", "--json")).err, "defines no function 'f'");
    expect_contains(offline(ARGS(file, "h")).err, "defines no function 'h'");
    expect_count(offline(ARGS(file, "--since", "1d")).status, 2);
}

Test(blocks, without_the_reader_it_says_what_to_install)
{
    run_ok(ARGS("cp", program_path("profhub"), temp_path("profhub")));
    expect_contains(run(ARGS("env", "PATH=", temp_path("profhub"), "blocks", "--ir", "any.ll")).err,
                    "llvm-22-dev");
}
