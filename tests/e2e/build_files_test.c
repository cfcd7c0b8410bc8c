/* What `replay` and `order` write, leave out and refuse. */
#include "base/array.h"
#include "support/bodies.h"
#include "support/daemon.h"
#include "support/lines.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static const char nested[] = "main:1500:1\n"
                             " 1: 300 parse:200 log:100\n"
                             " 2.1: step:900\n"
                             "  0: 400\n"
                             "  3: 500 parse:450 main:7\n"
                             " 4: once:300\n"
                             "  0: 1\n"
                             "  1: 299 emit:299\n"
                             "parse:2000:650\n"
                             " 1: 2000 parse:900\n"
                             "log:1500:100\n"
                             " 1: 1500\n"
                             "unused:0:0\n"
                             " 1: 0\n";

static const char contexts[] = "[main]:10:1\n"
                               " 1: 5 work:5\n"
                               " 2: 5 work:5\n"
                               "[main:1 @ work]:400:5\n"
                               " 3: 400 step:400\n"
                               "[main:2 @ work]:300:5\n"
                               " 3: 300 step:300\n"
                               "[main:1 @ work:3 @ step]:500:400\n"
                               " 1: 500 leaf:500\n"
                               " !Attributes: 1\n"
                               "[main:2 @ work:3 @ step]:350:310\n"
                               " 1: 350 leaf:50\n"
                               "[main:1 @ work:3 @ step:1 @ leaf]:600:510\n"
                               " 0: 600\n";

static const char *fetch(const test_daemon *daemon, const char *query)
{
    return daemon_fetch(daemon, query).data;
}

static void expect_refusal(const test_daemon *daemon, const char *query, const char *cause)
{
    expect_error(daemon_get(daemon, format("/v1/profiles/%s", query)), 400, "unsupported", cause);
}

Test(build_files, replay_has_the_chains_of_nested_inlinees)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", nested);
    expect_text(fetch(daemon, "app/replay?hot_threshold=100"),
                "remark: 'parse' inlined into 'main' at callsite main:1;\n"
                "remark: 'step' inlined into 'main' at callsite main:2.1;\n"
                "remark: 'parse' inlined into 'main' at callsite step:3 @ main:2.1;\n"
                "remark: 'emit' inlined into 'main' at callsite once:1 @ main:4;\n"
                "remark: 'emit' inlined into 'once' at callsite once:1;\n");

    uint64_t threshold = field_count(daemon_query(daemon, "app/summary"), "/hot_threshold");
    const char *file = temp_path("replay.txt");
    json_object *answer = parse_json(cli_ok(daemon, "replay", "app", "-o", file, "--json").out);
    expect_count(field_count(answer, "/hot_threshold"), threshold);
    expect_count(field_count(answer, "/lines"), 2);
    expect_text(file_read(file).data, fetch(daemon, format("app/replay?hot_threshold=%llu",
                                                           (unsigned long long)threshold)));
    daemon_stop(daemon);
}

Test(build_files, replay_cuts_a_context_at_a_call_that_stays_and_says_it_once)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", contexts);
    expect_text(fetch(daemon, "app/replay?hot_threshold=100"),
                "remark: 'step' inlined into 'work' at callsite work:3;\n"
                "remark: 'leaf' inlined into 'work' at callsite step:1 @ work:3;\n");
    expect_contains(cli_ok(daemon, "replay", "app", "--hot-threshold", "9", "-o", "-").err,
                    "--layout nested");
    daemon_stop(daemon);
}

Test(build_files, replay_keeps_the_base_of_fs_discriminators)
{
    const char *text = "main:900:1\n 1.258: 400 f:400\n 1.16386: 300 f:300\n 2.256: 200 g:200\n";
    test_daemon *daemon = daemon_start(NULL);
    daemon_push_blob(daemon, "fs", body_extbinary(text, PH_FS_DISCRIMINATORS, 0));
    daemon_push(daemon, "plain", text);
    expect_text(fetch(daemon, "fs/replay?hot_threshold=0"),
                "remark: 'f' inlined into 'main' at callsite main:1.2;\n"
                "remark: 'g' inlined into 'main' at callsite main:2;\n");
    expect_contains(fetch(daemon, "plain/replay?hot_threshold=0"), "main:1.258;");
    daemon_stop(daemon);
}

Test(build_files, replay_streams_a_context_of_a_thousand_frames)
{
    line_writer *text = lines_open();
    const char *path = "f0";
    for (int i = 1; i < 1000; i++) {
        path = format("%s:1 @ f%d", path, i);
        lines_print(text, "[%s]:9:9\n 1: 9\n", path);
    }
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", lines_take(text));
    line_reader reader = {.rest = fetch(daemon, "app/replay?hot_threshold=1")};
    expect_contains(reader.rest, "'f999' inlined into 'f0' at callsite f998:1 @ f997:1 @ ");
    size_t lines = 0;
    while (line_next(&reader))
        lines++;
    expect_count(lines, 999);
    daemon_stop(daemon);
}

Test(build_files, order_charges_inline_code_to_the_symbol_that_has_it)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "nested", nested);
    expect_text(fetch(daemon, "nested/order"), "parse\nlog\nmain\n");
    expect_text(fetch(daemon, "nested/order?format=call-graph"),
                "main parse 650\nmain emit 299\nmain log 100\n");
    daemon_push(daemon, "contexts", contexts);
    expect_text(fetch(daemon, "contexts/order?format=symbols"), "work\nleaf\nstep\nmain\n");
    expect_text(fetch(daemon, "contexts/order?format=Call-Graph"),
                "work leaf 510\nwork step 310\nstep leaf 50\nmain work 10\n");
    daemon_stop(daemon);
}

Test(build_files, names_that_a_file_cannot_hold_are_left_out_with_a_warning)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app",
                "main:90:1\n 1: 90 f:40 it's:30 #x:20\n"
                "a.c;g:80:1\n 1: 80 f:9\n"
                "two words:70:1\n 1: 70 f:8\n");
    daemon_push_blob(daemon, "app", body_extbinary("secret:60:1\n 1: 60 f:7\n", 0, PH_WRITE_MD5));

    run_result result = cli_ok(daemon, "replay", "app", "--hot-threshold", "0", "-o", "-");
    expect_text(result.out, "remark: '#x' inlined into 'main' at callsite main:1;\n"
                            "remark: 'f' inlined into 'main' at callsite main:1;\n"
                            "remark: 'f' inlined into 'two words' at callsite two words:1;\n");
    expect_contains(result.err, "1 entry with a name that is known only by its MD5 hash");
    expect_contains(result.err, "2 entries with a name that the file's syntax cannot hold");

    result = cli_ok(daemon, "order", "app", "-o", "-");
    expect_text(result.out, "main\na.c;g\ntwo words\n");
    expect_contains(result.err, "1 entry with a name that is known only by its MD5 hash");

    result = cli_ok(daemon, "order", "app", "--format", "call-graph", "-o", "-");
    expect_text(result.out, "main f 40\nmain it's 30\na.c;g f 9\n");
    expect_contains(result.err, "2 entries with a name that the file's syntax cannot hold");
    daemon_stop(daemon);
}

Test(build_files, refusals_give_the_reason_and_leave_the_file)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", nested);
    daemon_push(daemon, "probes", "main:9:1\n 1: 9 f:9\n !CFGChecksum: 7\n");
    daemon_push(daemon, "idle", "main:0:0\n 1: 0\n");
    daemon_push(daemon, "quoted", "main:9:1\n 1: 9 it's:9\n");
    daemon_push(daemon, "decimal", "15822663052811949562:9:1\n 1: 9 6699318081062747564:9\n");
    daemon_push_blob(daemon, "md5", body_extbinary(nested, 0, PH_WRITE_MD5));

    expect_refusal(daemon, "probes/replay", "probe ids");
    expect_text(fetch(daemon, "probes/order"), "main\n");
    expect_refusal(daemon, "md5/replay", "only MD5 hashes");
    expect_refusal(daemon, "md5/order", "only MD5 hashes");
    expect_refusal(daemon, "decimal/order?format=call-graph", "only MD5 hashes");
    expect_refusal(daemon, "quoted/replay?hot_threshold=0", "syntax cannot hold");
    expect_refusal(daemon, "app/replay?hot_threshold=18446744073709551615", "above the hot");
    expect_refusal(daemon, "idle/order", "no function has samples");
    expect_refusal(daemon, "idle/order?format=call-graph", "no calls");

    const char *file = temp_text("kept.txt", "as it was\n");
    expect_count(cli(daemon, "replay", "probes", "-o", file).status, 1);
    expect_count(cli(daemon, "order", "unknown", "-o", file).status, 1);
    expect_count(cli(daemon, "replay", "app", "--hot-threshold", "-1", "-o", file).status, 2);
    expect_count(cli(daemon, "order", "app", "--format", "text", "-o", file).status, 2);
    expect_text(file_read(file).data, "as it was\n");
    daemon_stop(daemon);
}

Test(build_files, do_not_depend_on_the_order_of_pushes)
{
    enum { FRAGMENTS = 6 };
    static const random_kind kinds[] = {RANDOM_LINE, RANDOM_CS_LINE};
    static const char *const files[] = {"replay?hot_threshold=2", "order",
                                        "order?format=call-graph"};
    test_daemon *daemon = daemon_start(NULL);
    random_source source = {11};
    for (size_t k = 0; k < PH_LENGTH(kinds); k++) {
        const char *fragments[FRAGMENTS];
        for (size_t i = 0; i < FRAGMENTS; i++)
            fragments[i] = keep_with(random_profile(&source, kinds[k], RANDOM_CONFLICTING), free);
        test_daemon *other = daemon_start(NULL);
        const char *profile = format("app%zu", k);
        for (size_t i = 0; i < FRAGMENTS; i++) {
            daemon_push(daemon, profile, fragments[i]);
            daemon_push(other, profile, fragments[FRAGMENTS - 1 - i]);
        }
        for (size_t i = 0; i < PH_LENGTH(files); i++) {
            const char *query = format("%s/%s", profile, files[i]);
            expect_text(fetch(other, query), fetch(daemon, query));
        }
        daemon_stop(other);
    }
    daemon_stop(daemon);
}
