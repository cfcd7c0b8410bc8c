/* annotate_test.c: samples beside the source, and `file:line` in other answers. */
#include "support/annotated.h"
#include "support/web.h"

#include <criterion/criterion.h>
#include <unistd.h>

static const char *replaced(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);
    return at ? format("%.*s%s%s", (int)(at - text), text, new,
                       replaced(at + strlen(old), old, new))
              : text;
}

static json_object *json_of(run_result result)
{
    json_object *json = parse_json(result.out);
    cr_assert(json, "%s", result.out);
    return json;
}

static void expect_refusal(run_result result, const char *cause, const char *next_step)
{
    expect_count(result.status, 1);
    expect_text(result.out, "");
    expect_contains(result.err, cause);
    expect_contains(result.err, next_step);
}

static const char work_listing[] =
    "work at src/main.c:5, 1000 samples\n"
    "\n"
    "COUNT   SHARE  LINE\n"
    "                  5 | __attribute__((noinline)) int work(int n)\n"
    "                  6 | {\n"
    "   10    1.0%     7 |         int sum = 0; /* <img src=x onerror=alert(1)> &amp; </table> */\n"
    "  100   19.0%     8 |         for (int i = 0; i < n; i++)     /* \\x1b[2J \\xc2\\x9b \\xff "
    "*/\n"
    "  100   50.0%     9 |                 sum += mix(i + sink);\n"
    "                    >                 inlines mix: 100 calls, 50.0% of the samples\n"
    "  200   20.0%    10 |         sum += rand();\n"
    "                    >         calls rand: 150 calls\n"
    "                    >         calls abs: 50 calls\n"
    "    0            11 |         return sum + atoi(getenv(\"N\"));\n"
    "                 12 | }\n\n";

Test(annotate, shows_counts_shares_and_calls_beside_each_line)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *tree = annotated_start(daemon);
    const char *shown = cli_ok(daemon, "annotate", "app", "work", "--source", tree).out;
    expect_contains(shown, work_listing);
    expect_contains(shown, "Samples on no line above:\n"
                           "   60    6.0%  line 0, which is code that the compiler gave no line\n"
                           "   40    4.0%  offset -3, outside the function's lines\n");

    json_object *json =
        json_of(cli_ok(daemon, "annotate", "app", "work", "--source", tree, "--json"));
    expect_field(json, "/lines/0/count", "null");
    expect_field(json, "/lines/3/samples", "190");
    expect_contains(field_text(json, "/lines/3/text"), "\\xc2\\x9b \\xff");
    expect_field(json, "/lines/4/calls/0/inlined_samples", "500");
    expect_field(json, "/unplaced/0/reason", "'line_0'");

    shown = cli_ok(daemon, "annotate", "app", "mix", "--source", tree).out;
    expect_contains(shown, "mix at src/mix.h:2, 507 samples");
    expect_contains(shown, "  407   80.3%     4 |     return x * 31");
    expect_contains(cli_ok(daemon, "annotate", "app", "[sparse:101 @ mix]", "--source", tree).out,
                    "    7  100.0%     4 |");

    const char *windows = format("\xef\xbb\xbf%s", replaced(annotated_source(), "\n", "\r\n"));
    expect_text(
        cli_ok(daemon, "annotate", "app", "work", "--source", annotated_tree("crlf", windows)).out,
        cli_ok(daemon, "annotate", "app", "work", "--source", tree).out);
    daemon_stop(daemon);
}

Test(annotate, adds_up_contexts_and_their_inlined_callees)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *tree = annotated_tree("tree", annotated_source());
    annotated_record(daemon, tree, "v1");
    daemon_push(daemon, "app?build=v1",
                "[main:0 @ work]:30:1\n 4: 30\n"
                "[sparse:2 @ work]:20:1\n 4: 20\n"
                "[main:0 @ work:4 @ mix]:40:30\n 2: 40\n !Attributes: 1\n"
                "[main:0 @ work:4 @ mix:2 @ abs]:10:5\n 1: 10\n !Attributes: 1\n"
                "[main:0 @ work:5 @ _ZN2io4readEi]:900:3\n 1: 900\n"
                "[main:0 @ work:6 @ atoi]:0:0\n 1: 0\n"
                "[work]:0:0\n 65531: 0\n");
    const char *shown = cli_ok(daemon, "annotate", "app", "work", "--source", tree).out;
    expect_contains(shown, "   50  100.0%     9 |");
    expect_contains(shown, "inlines mix: 30 calls, 50.0% of the samples\n");
    expect_contains(shown, "calls io::read: 3 calls\n");
    cr_expect_null(strstr(shown, "calls atoi"));
    cr_expect_null(strstr(shown, "line 0"));
    daemon_stop(daemon);
}

Test(annotate, folds_long_runs_without_samples)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *tree = annotated_start(daemon);
    const char *shown = cli_ok(daemon, "annotate", "app", "sparse", "--source", tree).out;
    expect_contains(shown, "   17 |     sink += 1;\n"
                           "                    : 93 lines without samples\n"
                           "                111 |     sink += 95;\n");
    shown = cli_ok(daemon, "annotate", "app", "sparse", "--source", tree, "--all-lines").out;
    expect_contains(shown, "   18 |     sink += 2;\n");
    daemon_stop(daemon);
}

Test(annotate, has_colour_only_at_a_terminal)
{
    require_tool("script");
    test_daemon *daemon = daemon_start(NULL);
    const char *command = format("'%s' --socket '%s' annotate app work --source '%s'",
                                 program_path("profhub"), daemon->socket, annotated_start(daemon));
    const char *const *at_terminal = ARGS("script", "-qec", command, "/dev/null");
    const char *shown = run_ok(args_join(ARGS("env", "TERM=xterm", "NO_COLOR="), at_terminal)).out;
    expect_contains(shown, "\033[1;31m  100   50.0%  \033[0m");
    cr_expect_null(strstr(shown, "\033[2J"));
    shown = run_ok(args_join(ARGS("env", "TERM=xterm", "NO_COLOR=1"), at_terminal)).out;
    expect_contains(shown, "  100   50.0%     9 |");
    cr_expect_null(strchr(shown, '\033'));
    daemon_stop(daemon);
}

Test(annotate, follows_lines_into_a_later_tree_and_adds_builds)
{
    test_daemon *daemon = daemon_start(NULL);
    annotated_start(daemon);
    const char *text = replaced(annotated_source(), "\tsum += rand();\n", "");
    text = format("/* New. */\n%s", replaced(text, "\tfor (", "\t/* One. */\n\n\tfor ("));
    const char *later = annotated_tree("later", text);
    const char *shown = cli_ok(daemon, "annotate", "app", "work", "--source", later).out;
    expect_contains(shown, "work at src/main.c:6, 1000 samples");
    expect_contains(shown, "  100   50.0%    12 |                 sum += mix");
    expect_contains(shown,
                    "69.0% of the samples have moved with their lines, and 20.0% are dropped");
    expect_contains(shown, "  200   20.0%  offset 5, dropped: the line has changed or is gone\n");
    expect_contains(shown, "   60    6.0%  line 0");

    annotated_record(daemon, later, "v2");
    daemon_push(daemon, "app?build=v2", "work:1000:1\n 5: 1000\n");
    daemon_push(daemon, "app?build=v3", "work:1:1\n 5: 1\n");
    daemon_push(daemon, "app?build=v4", "other:1:1\n 5: 1\n");
    shown = cli_ok(daemon, "annotate", "app", "work", "--source", later, "--build", "all").out;
    expect_contains(shown, " 1100   59.5%    11 |         for (");
    expect_contains(shown, "1 sample of build v3");
    cr_expect_null(strstr(shown, "build v4 "));
    daemon_stop(daemon);
}

Test(annotate, says_why_there_is_no_source_and_what_to_do)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *tree = annotated_start(daemon);
    daemon_push(daemon, "app?build=v1", "atoi:5:1\n 1: 5\nelsewhere:5:1\n 1: 5\n");
    daemon_push(daemon, "bare", "work:5:1\n 1: 5\n");
    daemon_push(daemon, "probes", "work:5:1\n 1: 5\n !CFGChecksum: 7\n");
    expect_count(cli(daemon, "annotate", "app", "work").status, 2);
    expect_refusal(cli(daemon, "annotate", "app", "wrok", "--source", tree), "nearest", "work");
    expect_refusal(cli(daemon, "annotate", "bare", "work", "--source", tree), "not recorded",
                   "profhub push-binary bare BINARY --source");
    expect_refusal(cli(daemon, "annotate", "probes", "work", "--source", tree), "probes",
                   "profhub function");
    expect_refusal(cli(daemon, "annotate", "app", "atoi", "--source", tree), "outside the tree",
                   "push-binary");
    expect_refusal(cli(daemon, "annotate", "app", "elsewhere", "--source", tree),
                   "not in the binaries", "push-binary");

    const char *gone = annotated_tree("gone", "int main(void) { return 0; }\n");
    const char *const *args = cli_args(daemon, ARGS("annotate", "app", "work", "--source", gone));
    expect_refusal(run(args), "src/main.c:5", "--source");
    const char *file = temp_path("gone/src/main.c");
    cr_assert_eq(truncate(file, (off_t)65 << 20), 0);
    expect_refusal(run(args), "larger than the limit", "profhub function");
    cr_assert_eq(unlink(file), 0);
    expect_refusal(run(args), "src/main.c is not in", "--source");
    const char *grammar = temp_text("gone/src/main.y", "");
    expect_refusal(run(args), "generated", "generate the file");
    cr_assert_eq(unlink(grammar), 0);
    cr_assert_eq(symlink(temp_path("tree/src/main.c"), file), 0);
    expect_refusal(run(args), "leads outside", "--source");
    daemon_stop(daemon);
}

Test(annotate, other_answers_give_file_and_line)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?build=v1", "work:1:1\n 2: 1\n");
    expect_field(daemon_query(daemon, "app/function?function=work"), "/lines",
                 "[{'location':'2','count':1}]");
    annotated_start(daemon);
    json_object *work = daemon_query(daemon, "app/function?function=work");
    expect_field(work, "/line", "5");
    expect_field(work, "/lines/2", "{'location':'3.2','file':'src/main.c','line':8,'count':90}");
    expect_field(work, "/lines/3", "{'location':'65531','count':60}");
    expect_field(work, "/lines/4/line", "2");

    const char *shown = cli_ok(daemon, "function", "app", "mix").out;
    expect_contains(shown, "src/main.c:9    work\n");
    expect_contains(shown, "407  src/mix.h:4\n");
    expect_contains(cli_ok(daemon, "function", "app", "work").out, "90  src/main.c:8.2\n");
    expect_contains(cli_ok(daemon, "callees", "app", "work").out, "src/main.c:10  indirect");
    daemon_push(daemon, "app?build=v1", "work:7:1\n 4: mix:7\n  2: 7 abs:7\n");
    expect_contains(cli_ok(daemon, "inline", "app").out, "src/mix.h:4 ");

    daemon_push(daemon, "app?build=v2", "work:1:1\n 2: 1\n");
    cr_expect_null(strstr(cli_ok(daemon, "function", "app", "work", "--build", "all").out, "src/"));
    daemon_stop(daemon);
}

Test(annotate, the_gateway_gives_source_only_to_its_session_and_by_function)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *tree = annotated_start(daemon);
    process *web = web_start(daemon, ARGS("--source", tree));
    const char *link = web_link(web, 0);
    const char *url = format("%.*s", (int)(strstr(link, "/#") - link), link);
    const char *once = format("Authorization: Bearer %s", strchr(link, '=') + 1);
    http_reply opened =
        http_send(url, (http_request){.method = "POST", .path = "/session", .headers = ARGS(once)});
    const char *const *session =
        ARGS(format("Authorization: Bearer %s", field_text(opened.json, "/token")));

    const char *path = format("/annotate?profile=app&function=work&build=v1&source=%s",
                              url_escape(annotated_tree("other", "")));
    expect_count(http_send(url, (http_request){.path = path}).status, 401);
    http_reply reply = http_send(url, (http_request){.path = path, .headers = session});
    json_object *printed =
        json_of(cli_ok(daemon, "annotate", "app", "work", "--source", tree, "--json"));
    expect_text(field_json(reply.json, "/lines"), field_json(printed, "/lines"));

    path = "/annotate?profile=app&function=src/main.c";
    expect_error(http_send(url, (http_request){.path = path, .headers = session}), 404, "no_source",
                 "src/main.c");
    path = "/annotate?profile=app&function=work&build=v9";
    expect_error(http_send(url, (http_request){.path = path, .headers = session}), 404, "no_source",
                 "v9");
    web_stop(web);
    expect_refusal(cli(daemon, "web", "--source", temp_path("nowhere")), "nowhere", "");
    daemon_stop(daemon);
}
