/* function_test.c: a function's callers, contexts and lines; and what else the web page asks for.
 */
#include "support/daemon.h"

#include <criterion/criterion.h>

static const char nested[] = "main:100:1\n"
                             " 1: 10 leaf:10\n"
                             " 2: mid:60\n"
                             "  1: 20\n"
                             "  4: leaf:40\n"
                             "   1: 15\n"
                             "   2.1: 25\n"
                             "mid:9:3\n"
                             " 4: 9 leaf:9\n"
                             "leaf:30:19\n"
                             " 1: 19\n"
                             " 3: 11\n";

static const char contexts[] = "[main:1 @ _Z4leafi]:50:5\n 1: 50\n"
                               "[other:2 @ main:1 @ _Z4leafi]:70:7\n 1: 30\n 2: 40\n";

Test(function, sums_its_instances)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", nested);
    json_object *reply = daemon_query(daemon, "app/function?function=leaf");
    expect_field(reply, "/callers",
                 "[{'caller':'mid','location':'4','count':24,'inlined':true,'estimated':false},"
                 "{'caller':'main','location':'1','count':10,'inlined':false,'estimated':false}]");
    expect_field(reply, "/contexts",
                 "[{'context':'[main:2 @ mid:4 @ leaf]','total_samples':40,'head_estimate':15},"
                 "{'context':'leaf','total_samples':30,'head_estimate':19}]");
    expect_field(reply, "/lines",
                 "[{'location':'1','count':34},{'location':'2.1','count':25},"
                 "{'location':'3','count':11}]");
    expect_field(reply, "/has_ir", "false");
    const char *shown = cli_ok(daemon, "function", "app", "leaf", "--top", "1").out;
    expect_contains(shown, "app: build default;");
    expect_text(strchr(shown, '\n'), "\n\nleaf\n\n"
                                     "COUNT  INLINED  LOCATION  CALLER\n"
                                     "   24  yes      4         mid\n"
                                     "1 of 2 callers; --top 0 shows all.\n\n"
                                     "TOTAL  HEAD-ESTIMATE  CONTEXT\n"
                                     "   40             15  [main:2 @ mid:4 @ leaf]\n"
                                     "1 of 2 contexts; --top 0 shows all.\n\n"
                                     "COUNT  LINE\n"
                                     "   34  1\n"
                                     "1 of 3 lines; --top 0 shows all.\n");
    expect_contains(cli_ok(daemon, "function", "app", "main").out, "No callers were sampled.");
    expect_error(daemon_get(daemon, "/v1/profiles/app/function?function=lef"), 404,
                 "unknown_function", "'lef'");
    daemon_stop(daemon);
}

Test(function, a_context_is_one_instance)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", contexts);
    expect_field(daemon_query(daemon, "app/function?function=_Z4leafi"), "/callers/0/count", "12");
    json_object *reply = daemon_query(
        daemon, format("app/function?function=%s", url_escape("[main:1 @ leaf(int)]")));
    expect_field(reply, "/function", "'[main:1 @ _Z4leafi]'");
    expect_field(reply, "/callers/0/count", "5");
    expect_field(reply, "/total_contexts", "1");
    expect_field(reply, "/lines", "[{'location':'1','count':50}]");
    reply = daemon_query(daemon, format("app/function?function=%s", url_escape("[main]")));
    expect_field(reply, "/contexts", "[]");
    daemon_stop(daemon);
}

Test(function, names_come_demangled_on_request)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", contexts);
    expect_field(daemon_query(daemon, "app/function?function=_Z4leafi&top=1&demangle"),
                 "/demangled",
                 "{'_Z4leafi':'leaf(int)',"
                 "'[other:2 @ main:1 @ _Z4leafi]':'[other:2 @ main:1 @ leaf]'}");
    expect_field(daemon_query(daemon, "app/inline?demangle"), "/demangled",
                 "{'_Z4leafi':'leaf(int)'}");
    cr_expect_null(json_object_object_get(daemon_query(daemon, "app/inline"), "demangled"));
    daemon_stop(daemon);
}

Test(function, nearest_names_come_demangled_and_lead_to_the_function)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", "_ZN4TreeC1Ev:1:1\n 1: 1\n_ZN4TreeC2Ev:1:1\n 1: 1\n");
    static const char route[] = "/v1/profiles/app/function?demangle&lookup=suggest&function=";
    expect_field(daemon_get(daemon, format("%sTre", route)).json, "/error/nearest",
                 "['Tree::Tree()']");
    expect_field(daemon_get(daemon, format("%s%s", route, url_escape("Tree::Tree()"))).json,
                 "/error/nearest", "['_ZN4TreeC1Ev','_ZN4TreeC2Ev']");
    daemon_stop(daemon);
}

Test(listing, gives_samples_over_time_on_request)
{
    test_daemon *daemon = daemon_start(NULL);
    static const char ten[] = "main:10:1\n 1: 10\n";
    json_object *late = daemon_push(daemon, "app?build=a", ten);
    const char *start = field_text(daemon_push(daemon, "app?build=b&time=5h", ten), "/window");
    daemon_push(daemon, format("app?build=a&workload=other&time=%s", start), ten);
    json_object *all = daemon_get(daemon, "/v1/profiles?windows").json;
    expect_count(field_length(all, "/profiles/0/windows"), 2);
    expect_text(field_text(all, "/profiles/0/windows/0/since"), start);
    expect_field(all, "/profiles/0/windows/0/samples", "20");
    expect_text(field_text(all, "/profiles/0/windows/1/since"), field_text(late, "/window"));
    json_object *builds = daemon_query(daemon, "app?windows");
    expect_count(field_length(builds, "/builds/0/windows"), 2);
    expect_field(builds, "/builds/1/windows/0/samples", "10");
    cr_expect_null(
        json_object_object_get(field(daemon_query(daemon, "app"), "/builds/0"), "windows"));
    expect_error(daemon_get(daemon, "/v1/profiles?windows=maybe"), 400, "bad_parameter", "windows");
    daemon_stop(daemon);
}
