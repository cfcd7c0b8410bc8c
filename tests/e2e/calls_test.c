/* calls_test.c: the promotions that `callees` shows, and `imports`. */
#include "base/array.h"
#include "support/daemon.h"
#include "support/lines.h"

#include <criterion/criterion.h>

static const char plain[] = "main:9000:1\n"
                            " 2: 3000 fill:2500 clip:500\n"
                            " 2: _Z4drawi:6000\n"
                            "  1: 2000 blend:1500 rare:1000\n"
                            " 3: 10 parse:10\n"
                            "parse:2000:10\n"
                            " 1: blend:1200\n"
                            "  1: 1200\n";

static test_daemon *start_with(const char *profile)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", profile);
    return daemon;
}

/* "CALLEE LOADER PASS; " for each target of the first site. */
static const char *verdicts(const test_daemon *daemon, const char *parameters)
{
    json_object *targets = field(daemon_query(daemon, format("app/callees?%s", parameters)),
                                 "/sites/0/promotion/targets");
    const char *text = "";
    for (size_t i = 0; i < field_length(targets, ""); i++) {
        json_object *target = json_object_array_get_idx(targets, i);
        text = format("%s%s %s %s; ", text, field_text(target, "/callee"),
                      field_text(target, "/loader"), field_text(target, "/pass"));
    }
    return text;
}

Test(calls, promotion_has_a_table_for_each_indirect_site)
{
    test_daemon *daemon = start_with(plain);
    expect_contains(
        cli_ok(daemon, "callees", "app", "main", "--hot-threshold", "1000").out,
        "parse\n\n"
        "Promotion at 2, where the loader counts 5000 calls and the later pass counts 5000:\n"
        "ESTIMATE  TOTAL  LOADER       CALLS  PASS                 TARGET\n"
        "    2000   6000  promoted         0  already_promoted     draw(int)\n"
        "       0      0  no_instance   2500  promoted             fill\n"
        "       0      0  no_instance    500  small_share_of_rest  clip\n\n"
        "The hot threshold is 1000 and the cold threshold 10.\n");
    json_object *reply = daemon_query(daemon, "app/callees?function=main");
    expect_field(reply, "/inliner", "'default'");
    expect_field(reply, "/sites/1/promotion", "null");
    expect_text(verdicts(daemon, "function=main&hot_threshold=6001&max_promotions=1"),
                "fill no_instance site_not_hot; clip no_instance over_limit; "
                "_Z4drawi not_hot no_target_count; ");
    expect_contains(verdicts(daemon, "function=main&total_percent=11"),
                    "clip no_instance small_share; ");
    daemon_stop(daemon);
}

Test(calls, a_function_is_judged_on_the_sum_of_its_contexts)
{
    test_daemon *daemon = start_with("[a:1 @ f:2 @ x]:600:600\n 1: 600\n"
                                     "[b:1 @ f:2 @ x]:600:600\n 1: 600\n"
                                     "[a:1 @ f:2 @ f]:5000:5000\n 1: 5000\n"
                                     "[b:1 @ f:2 @ y]:1100:1100\n 1: 1100\n"
                                     "[b:1 @ f:2 @ z]:2101:2101\n 1: 2101\n");
    expect_text(verdicts(daemon, "function=f&hot_threshold=1000"),
                "z promoted already_promoted; x promoted already_promoted; "
                "f recursive no_target_count; "
                "y small_share no_target_count; ");
    expect_text(verdicts(daemon, format("function=%s&hot_threshold=1000", url_escape("[a:1 @ f]"))),
                "f promoted already_promoted; x not_hot no_target_count; ");
    daemon_stop(daemon);
}

Test(calls, saturated_counts_keep_their_shares)
{
    test_daemon *daemon = start_with("f:9:1\n 1: 9 x:18446744073709551615 y:100\n");
    expect_text(verdicts(daemon, "function=f"),
                "x no_instance promoted; y no_instance small_share; ");
    daemon_stop(daemon);
}

Test(calls, imports_are_listed_with_their_grounds)
{
    test_daemon *daemon = start_with(plain);
    const char *table =
        cli_ok(daemon, "imports", "app", "parse", "main", "main", "--hot-threshold=1000").out;
    expect_contains(table, "GUID  COUNT  BASIS          FUNCTION   IMPORTER\n");
    expect_contains(table, "   6000  total_samples  draw(int)  main\n");
    expect_contains(table, "   1500  target_count   blend      main and 1 more\n\n"
                           "The hot threshold is 1000.\n");
    expect_contains(cli_ok(daemon, "imports", "app", "main", "--top", "1").out, "cut at 1");
    expect_contains(cli_ok(daemon, "imports", "app", "parse", "blend").out, "No imports");
    json_object *reply =
        daemon_query(daemon, "app/imports?function=parse&function=main&top=2&hot_threshold=1000");
    expect_count(field_length(reply, "/imports"), 2);
    expect_field(reply, "/imports/1/importers", "['main','parse']");
    daemon_stop(daemon);
}

Test(calls, imports_follow_the_deepest_recursive_contexts)
{
    enum { DEPTH = 1024 };
    line_writer *out = lines_open();
    const char *path = "main";
    for (int depth = 1; depth < DEPTH; depth++) {
        lines_print(out, "[%s]:50:50\n 1: 50\n", path);
        path = format("%s:1 @ %s", path, depth % 2 ? "ping" : "pong");
    }
    lines_print(out, "[%s]:50:50\n 1: 50\n 2: 50 bottom:51\n", path);
    test_daemon *daemon = start_with(lines_take(out));
    json_object *reply = daemon_query(daemon, "app/imports?function=main&hot_threshold=50");
    expect_count(field_length(reply, "/imports"), 3);
    expect_field(reply, "/imports/0/function", "'bottom'");

    /* All 512 contexts of ping merge, and so do their calls of pong. */
    reply = daemon_query(daemon, "app/imports?function=ping&hot_threshold=51");
    expect_field(reply, "/imports/0/function", "'pong'");
    expect_count(field_count(reply, "/imports/0/count"), 511 * 50);

    reply = daemon_query(daemon, "app/imports?function=ping&function=pong&function=main");
    expect_field(reply, "/imports", "[]");
    daemon_stop(daemon);
}

Test(calls, bad_questions_are_refused)
{
    static const char *const cases[][2] = {
        {"imports", "'function' is missing"},
        {"imports?function=%5Bmain%5D", "not contexts"},
        {"imports?function=main&hot_threshold=-1", "hot_threshold must be"},
        {"callees?function=main&max_promotions=many", "max_promotions must be"},
        {"callees?function=main&loader_percent=101", "from 0 to 100"},
    };
    test_daemon *daemon = start_with(plain);
    for (size_t i = 0; i < PH_LENGTH(cases); i++)
        expect_error(daemon_get(daemon, format("/v1/profiles/app/%s", cases[i][0])), 400,
                     "bad_parameter", cases[i][1]);
    run_result unknown = cli(daemon, "imports", "app", "main", "prase");
    expect_count(unknown.status, 1);
    expect_contains(unknown.err, "parse");
    expect_count(cli(daemon, "imports", "app").status, 2);
    expect_count(cli(daemon, "callees", "app", "main", "--total-percent", "200").status, 2);
    daemon_stop(daemon);
}
