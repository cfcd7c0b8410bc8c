/* The answers' fields, and the ways to name a function. */
#include "support/daemon.h"

#include <criterion/criterion.h>

static const char nested[] = "main:1000:1\n"
                             " 1: 10\n"
                             " 2.1: 400 _ZN4json5parseEPKc:300 emit:100\n"
                             " 3: _ZN4json5parseEPKc:590\n"
                             "  1: 90\n"
                             "  2: peek:500\n"
                             "   1: 500\n"
                             "_ZN4json5parseEPKc:700:300\n"
                             " 1: 290\n"
                             " 2: 405\n"
                             " 4: 5\n";

static const char contexts[] = "[main]:50:1\n 2: 50 parse:45\n"
                               "[main:2 @ parse]:400:40\n 1: 400\n"
                               "[main:3.1 @ load:1 @ parse]:70:0\n 1: 7\n 2: 63\n";

static test_daemon *start_with(const char *text)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", text);
    return daemon;
}

static json_object *head(const test_daemon *daemon, const char *subject)
{
    return field(daemon_query(daemon, format("app/head?function=%s", url_escape(subject))),
                 "/functions/0");
}

static void expect_object(json_object *found, const char *wanted)
{
    cr_expect(json_object_equal(found, parse_json(wanted)), "found %s\nwanted %s",
              field_json(found, ""), wanted);
}

Test(queries, a_function_is_named_mangled_demangled_or_by_guid)
{
    test_daemon *daemon = start_with(nested);
    json_object *parse = head(daemon, "_ZN4json5parseEPKc");
    const char *guid = field_text(parse, "/guid");
    const char *wanted =
        format("{'context':'_ZN4json5parseEPKc','found':true,'guid':'%s','head_samples':300,"
               "'head_estimate':290,'basis':'body','total_samples':700,'max_count':405,"
               "'all_contexts':{'instances':2,'head_estimate':380,'total_samples':1290}}",
               guid);
    expect_object(parse, wanted);
    expect_object(head(daemon, "json::parse(char const*)"), wanted);
    expect_object(head(daemon, guid), wanted);
    expect_field(head(daemon, "15822663052811949562"), "/context", "'main'");
    daemon_stop(daemon);
}

Test(queries, an_inlinee_has_no_record_but_has_instances)
{
    test_daemon *daemon = start_with(nested);
    json_object *peek = head(daemon, "peek");
    expect_field(peek, "/head_estimate", "null");
    expect_field(peek, "/basis", "null");
    expect_field(peek, "/all_contexts/head_estimate", "500");
    expect_field(head(daemon, "[main:3 @ _ZN4json5parseEPKc]"), "/head_estimate", "90");
    daemon_stop(daemon);
}

Test(queries, contexts_are_answered_in_the_order_asked)
{
    test_daemon *daemon = start_with(contexts);
    json_object *answer = daemon_query(
        daemon, format("app/head?function=%s&function=parse&function=%s",
                       url_escape("[main:3.1 @ load:1 @ parse]"), url_escape("[main:2 @ parse]")));
    expect_field(answer, "/functions/0/head_estimate", "7");
    expect_field(answer, "/functions/0/basis", "'body'");
    expect_object(field(answer, "/functions/1/all_contexts"),
                  "{'instances':2,'head_estimate':47,'total_samples':470}");
    expect_field(answer, "/functions/2/head_estimate", "40");
    expect_field(answer, "/functions/2/basis", "'head'");
    expect_contains(field_text(head(daemon, "[main:9 @ parse]"), "/reason"), "main:9");
    daemon_stop(daemon);
}

Test(queries, an_unknown_function_gets_the_nearest_names)
{
    test_daemon *daemon = start_with(nested);
    static const char *const cases[][2] = {{"function?function=mian", "main"},
                                           {"callees?function=peak", "peek"},
                                           {"inline?caller=json::prase", "parse"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        http_reply reply =
            daemon_get(daemon, format("/v1/profiles/app/%s&lookup=suggest", cases[i][0]));
        expect_error(reply, 404, "unknown_function", "");
        expect_contains(field_text(reply.json, "/error/nearest/0"), cases[i][1]);
    }
    daemon_stop(daemon);
}

Test(queries, candidates_are_ranked_cut_and_filtered_by_caller)
{
    test_daemon *daemon = start_with(nested);
    json_object *two = daemon_query(daemon, "app/inline?top=2");
    expect_field(two, "/hot_threshold", "90");
    expect_object(field(two, "/candidates"),
                  "[{'caller':'[main:3 @ _ZN4json5parseEPKc]','location':'2','callee':'peek',"
                  "'count':500,'head_estimate':500,'target_count':0,'size':1,'hot':true,"
                  "'inlined':true,'estimated':false},"
                  "{'caller':'main','location':'2.1','callee':'_ZN4json5parseEPKc','count':300,"
                  "'head_estimate':0,'target_count':300,'size':3,'hot':true,'inlined':false,'"
                  "estimated':false}]");

    json_object *of_main = daemon_query(daemon, "app/inline?caller=main");
    expect_count(field_length(of_main, "/candidates"), 3);
    expect_field(of_main, "/candidates/2/count", "90");
    expect_field(of_main, "/candidates/2/hot", "false");
    daemon_stop(daemon);
}

Test(queries, an_indirect_site_has_each_target_s_share)
{
    test_daemon *daemon = start_with(nested);
    json_object *sites = field(daemon_query(daemon, "app/callees?function=main"), "/sites");
    expect_field(sites, "/0/location", "'2.1'");
    expect_field(sites, "/0/indirect", "true");
    cr_expect_float_eq(json_object_get_double(field(sites, "/0/callees/0/share")), 0.75, 1e-9);
    expect_field(sites, "/0/callees/1/callee", "'emit'");
    expect_field(sites, "/1/indirect", "false");
    expect_field(sites, "/1/callees/0/inlined", "true");
    daemon_stop(daemon);
}

Test(queries, an_export_warns_of_what_its_format_drops)
{
    test_daemon *daemon =
        start_with("main:9:1\n 1: 9 draw:9\n 1: vtables _ZTV4Oval:9\n !Attributes: 1\n");
    http_reply raw = daemon_get(daemon, "/v1/profiles/app/export?format=binary");
    const char *warnings = field_json(parse_json(http_header(raw, "Profhub-Answer")), "/warnings");
    expect_contains(warnings, "vtable");
    expect_contains(warnings, "attributes");
    http_reply whole = daemon_get(daemon, "/v1/profiles/app/export?vtables=true");
    expect_field(parse_json(http_header(whole, "Profhub-Answer")), "/warnings", "[]");
    daemon_stop(daemon);
}
