/* rewrite_test.c: the call graph, the pre-inliner's plan, and exports that change shape. */
#include "support/daemon.h"
#include "support/lines.h"

#include <criterion/criterion.h>

static const char nested[] = "main:1000:1\n 1: 400 parse:300 log:100\n 2: emit:550\n  1: 50 log:7\n"
                             "parse:900:300\n 1: 900 lex:40\n"
                             "lex:50:40\n 1: 50 parse:2 <a>\"&\\:1\n";

static const char contexts[] =
    "[main]:9000:1\n 1: 1\n 2: 5000 hot:5000\n 3: 1 aside:1\n 4: 800 big:800\n"
    "[main:2 @ hot]:9000:5000\n 1: 5000\n 2: 4000\n"
    "[main:3 @ aside]:1:1\n 1: 1\n"
    "[main:4 @ big]:2400:800\n 1: 800\n 2: 800\n 3: 800\n";

static test_daemon *start(void)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "nested", nested);
    daemon_push(daemon, "cs", contexts);
    return daemon;
}

Test(graph, sums_calls_and_narrows_to_a_focus)
{
    test_daemon *daemon = start();
    json_object *all = daemon_query(daemon, "nested/graph");
    expect_field(all, "/total_edges", "7");
    expect_field(all, "/functions/0", "{'name':'main','order':1}");
    expect_field(all, "/edges/2",
                 "{'caller':'main','callee':'emit','weight':50,'estimated':false}");
    expect_field(daemon_query(daemon, "nested/graph?focus=emit"), "/total_edges", "3");
    expect_field(daemon_query(daemon, "nested/graph?focus=log&depth=0"), "/edges", "[]");
    expect_count(field_length(daemon_query(daemon, "nested/graph?focus=lex&depth=2"), "/functions"),
                 4);
    expect_contains(cli_ok(daemon, "graph", "nested", "--top", "1").out,
                    "WEIGHT  CALLER  CALLEE\n   300  main    parse\nThe list is cut at 1");
    expect_contains(cli_ok(daemon, "graph", "nested", "--dot").out, "[label=\"<a>\\\"&amp;\\\\\"]");
    expect_contains(cli(daemon, "graph", "nested", "--depth", "2").err,
                    "--depth is only for --focus");
    daemon_stop(daemon);
}

Test(plan, gives_each_decision_its_reason)
{
    test_daemon *daemon = start();
    json_object *plan = daemon_query(daemon, "cs/inline?plan=1&cold_threshold=1");
    expect_field(plan, "/decisions/0",
                 "{'caller':'[main]','location':'2','callee':'hot','count':5000,'size':2,"
                 "'threshold':150001,'budget_left':96,'inline':true,'reason':'below_threshold'}");
    expect_field(plan, "/decisions/2/reason", "'cold'");
    expect_field(plan, "/total_inlined", "2");
    expect_field(daemon_query(daemon, "cs/inline?plan=1&size_threshold=0"), "/decisions/0/reason",
                 "'too_large'");
    expect_field(daemon_query(daemon, "cs/inline?plan=1&growth=1&min_budget=5"),
                 "/decisions/1/reason", "'no_budget'");
    expect_field(daemon_query(daemon, "cs/inline?plan=1&caller=hot"), "/decisions", "[]");
    expect_contains(cli_ok(daemon, "inline", "cs", "--plan").out, "2 of 3 calls are inlined");

    const char *raw = daemon_text(daemon, "cs");
    expect_contains(daemon_text(daemon, "cs?preinline=1"), "[aside]:1:1\n");
    expect_text(daemon_text(daemon, "cs"), raw);
    daemon_stop(daemon);
}

Test(rewrite, refuses_what_does_not_apply)
{
    test_daemon *daemon = start();
    daemon_push(daemon, "probes", "[f]:1:1\n 1: 1\n !CFGChecksum: 5\n");
    static const char *const cases[][3] = {
        {"nested/export?preinline=1", "unsupported", "needs contexts"},
        {"nested/inline?plan=1", "unsupported", "needs contexts"},
        {"nested/export?trim_cold=1", "unsupported", "needs contexts"},
        {"probes/export?infer_callers=1", "unsupported", "needs lines"},
        {"cs/export?outline_cold=1", "unsupported", "nested"},
        {"cs/export?preinline=1&layout=flat", "unsupported", "undo"},
        {"cs/export?max_size=10", "unsupported", "hottest record"},
        {"cs/export?growth=3", "bad_parameter", "only for --preinline"},
        {"cs/export?preinline=1&max_budget=5", "bad_parameter", "at least"},
        {"cs/export?trim_cold=1&cold_threshold=99999&allow_empty=1&max_size=9", "unsupported",
         "at least"},
        {"cs/export?merge_cold=1&cold_frames=0", "bad_parameter", "from 1"},
        {"cs/export?layout=deep", "bad_parameter", "keep, flat or nested"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_error(daemon_get(daemon, format("/v1/profiles/%s", cases[i][0])), 400, cases[i][1],
                     cases[i][2]);
    daemon_stop(daemon);
}

Test(rewrite, a_size_limit_reports_what_it_keeps)
{
    test_daemon *daemon = start();
    const char *out = temp_path("out");
    expect_contains(
        cli_ok(daemon, "export", "nested", "--format", "text", "--max-size", "100", "-o", out).out,
        "The file keeps 97.4% of the samples, in 2 records; 1 dropped.");
    cr_expect_null(strstr(file_read(out).data, "lex:50"));
    expect_text(daemon_text(daemon, "nested?max_size=1MB"), daemon_text(daemon, "nested"));
    daemon_stop(daemon);
}

Test(rewrite, what_is_inlined_keeps_its_cold_caller)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app",
                "[main]:10:1\n 1: 10 foo:10\n[main:1 @ foo]:5000:4000\n 1: 10\n 2: 4990\n"
                "[other]:40:1\n 1: 40\n");
    const char *trimmed = daemon_text(daemon, "app?preinline=1&trim_cold=1&cold_threshold=50");
    expect_contains(trimmed, "[main]:10:1\n");
    cr_expect_null(strstr(trimmed, "other"));
    expect_text(daemon_text(daemon, format("app?preinline=1&max_size=%zu", strlen(trimmed))),
                trimmed);
    expect_contains(cli_ok(daemon, "export", "app", "--trim-cold", "--cold-threshold", "50",
                           "--max-size", "1MB", "-o", temp_path("out"))
                        .out,
                    "99.0% of the samples, in 1 record; 2 dropped");
    daemon_stop(daemon);
}

Test(rewrite, the_preinliner_warns_of_what_it_loses)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app",
                "[f]:9:1\n 1: 9\n[f:1 @ f]:9:1\n 1: 9\n[f:1 @ f:1 @ f]:7:1\n 1: 7\n");
    expect_contains(cli_ok(daemon, "export", "app", "--preinline", "-o", temp_path("out")).err,
                    "7 samples of recursive contexts are lost");
    daemon_stop(daemon);
}

Test(rewrite, flattening_reports_another_checksum)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app",
                "[a:1 @ f]:3:1\n 1: 3\n !CFGChecksum: 9\n[b:1 @ f]:8:1\n 1: 8\n !CFGChecksum: 5\n");
    run_result flat =
        cli_ok(daemon, "export", "app", "--layout", "flat", "--format", "text", "-o", "-");
    expect_text(flat.out, "f:8:1\n 1: 8\n !CFGChecksum: 5\n");
    expect_contains(flat.err, "3 samples are left out");
    daemon_stop(daemon);
}

Test(rewrite, survives_deep_and_recursive_calls)
{
    enum { DEPTH = 1000, CHAIN = 100000 };
    test_daemon *daemon = daemon_start(NULL);
    line_writer *chain = lines_open();
    for (int i = 0; i < CHAIN; i++)
        lines_print(chain, "f%d:1:1\n 1: 1 f%d:%d\n", i, (i + 1) % CHAIN, CHAIN - i);
    daemon_push(daemon, "ring", lines_take(chain));
    expect_field(daemon_query(daemon, "ring/graph?top=1"), "/functions",
                 "[{'name':'f0','order':1},{'name':'f1','order':2}]");

    line_writer *deep = lines_open();
    const char *callers = "";
    for (int i = 0; i < DEPTH; i++) {
        lines_print(deep, "[%sf%d]:9:0\n 0: 9\n", callers, i % 3);
        callers = format("%sf%d:1 @ ", callers, i % 3);
    }
    daemon_push(daemon, "deep", lines_take(deep));
    expect_contains(daemon_text(daemon, "deep?layout=nested"), "f0:9000:0\n");
    expect_contains(daemon_text(daemon, "deep?layout=flat"), "f0:3006:0\n");
    expect_contains(daemon_text(daemon, "deep?infer_callers=1"), "[f0]:18:0\n");
    expect_contains(daemon_text(daemon, "deep?layout=nested&outline_cold=1&hot_threshold=99999"),
                    " 0: 2997\n");
    expect_contains(daemon_text(daemon, "deep?preinline=1&cold_threshold=0"), "!Attributes: 2");
    daemon_fetch(daemon, "deep/export?preinline=1&merge_cold=1&cold_threshold=99");
    daemon_stop(daemon);
}
