/* The transport: bodies, routes, back pressure, and curl as a client. */
#include "support/bodies.h"
#include "support/daemon.h"
#include "support/uploads.h"

#include <criterion/criterion.h>

static const char calls[] = "main:90:1\n 1: 10\n 2: 80 lex:80\n";

static run_result curl(const test_daemon *daemon, const char *const *args)
{
    return run_ok(args_join(ARGS("curl", "-sSf", "--unix-socket", daemon->socket), args));
}

Test(http, curl_pushes_and_queries)
{
    require_tool("curl");
    test_daemon *daemon = daemon_start(NULL);
    const char *file = format("@%s", temp_text("run.prof", calls));
    const char *pushed =
        curl(daemon, ARGS("--data-binary", file, "http://localhost/v1/profiles/app/fragments")).out;
    expect_field(parse_json(pushed), "/samples", "90");

    const char *head =
        curl(daemon, ARGS("http://localhost/v1/profiles/app/head?function=main")).out;
    expect_field(parse_json(head), "/functions/0/head_estimate", "10");
    const char *ranking = curl(daemon, ARGS("http://localhost/v1/profiles/app/inline?top=1")).out;
    expect_field(parse_json(ranking), "/candidates/0/callee", "'lex'");
    curl(daemon, ARGS("-o", temp_path("app.afdo"), "http://localhost/v1/profiles/app/export"));
    expect_same(file_read(temp_path("app.afdo")), body_extbinary(calls, 0, 0));
    daemon_stop(daemon);
}

Test(http, the_push_reply_says_what_was_stored)
{
    test_daemon *daemon = daemon_start(NULL);
    json_object *reply = daemon_push(
        daemon, "my%20app?build=v2&workload=web&time=2024-03-05T14:59:59%2B02:00", calls);
    json_object *wanted = parse_json(
        "{'seq':1,'profile':'my app','build':'v2','workload':'web','window':'2024-03-05T12:00:00Z',"
        "'kind':'line','records':1,'samples':90,'warnings':[],'duplicate':false}");
    expect_count(strspn(field_text(reply, "/id"), "0123456789abcdef"), 16);
    json_object_object_del(reply, "id");
    cr_expect(json_object_equal(reply, wanted), "%s", field_json(reply, ""));
    expect_count(daemon_stat(daemon, "/fragments"), 1);
    expect_count(daemon_stat(daemon, "/bytes"), sizeof calls - 1);
    daemon_stop(daemon);
}

Test(http, bodies_may_be_compressed_chunked_and_digested)
{
    blob plain = body_of_functions(20000), packed = body_gzip(plain);
    const struct {
        const char *name;
        blob body;
        const char *const *headers;
    } cases[] = {
        {"gzip-by-content", packed, NULL},
        {"gzip-declared", packed, ARGS("Content-Encoding: gzip")},
        {"chunked", plain, ARGS("Transfer-Encoding: chunked")},
        {"expect", plain, ARGS("Expect: 100-continue")},
        {"digest", plain, ARGS(body_digest(plain))},
        {"all", packed,
         ARGS("Content-Encoding: gzip", "Transfer-Encoding: chunked", body_digest(packed))},
    };
    test_daemon *daemon = daemon_start(NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        http_reply reply = daemon_try_push(daemon, cases[i].name, cases[i].body, cases[i].headers);
        cr_assert_eq(reply.status, 200, "%s: %s", cases[i].name, reply.body.data);
        expect_same_at(cases[i].name, blob_of(daemon_text(daemon, cases[i].name)), plain);
    }
    daemon_stop(daemon);
}

Test(http, headers_that_cannot_be_honoured_are_refused)
{
    test_daemon *daemon = daemon_start(NULL);
    blob body = blob_of(calls);
    expect_error(daemon_try_push(daemon, "app", body, ARGS("Content-Encoding: br")), 415,
                 "unsupported_encoding", "gzip");
    expect_error(daemon_try_push(daemon, "app", body, ARGS("Content-Digest: sha-256=:?:")), 400,
                 "bad_parameter", "Content-Digest");
    expect_error(daemon_try_push(daemon, "app", body, ARGS(format("Idempotency-Key: %01025d", 7))),
                 400, "bad_parameter", "Idempotency-Key");
    expect_field(daemon_get(daemon, "/v1/profiles").json, "/profiles", "[]");
    daemon_stop(daemon);
}

Test(http, wrong_requests_say_what_is_wrong)
{
    static const struct {
        const char *method, *path;
        long status;
        const char *code, *cause;
    } cases[] = {
        {"GET", "/v2/profiles", 404, "unknown_route", ""},
        {"GET", "/v1/profiles/app/hottest", 404, "unknown_route", ""},
        {"GET", "/v1/profiles/nope/hot", 404, "unknown_profile", "nope"},
        {"GET", "/v1/profiles/nope", 404, "unknown_profile", "nope"},
        {"GET", "/v1/profiles/app/drop", 405, "method_not_allowed", "POST"},
        {"DELETE", "/v1/profiles/app/hot", 405, "method_not_allowed", "GET"},
        {"GET", "/v1/profiles/app/hot?limit=3", 400, "bad_parameter", "limit"},
        {"GET", "/v1/profiles/app/hot?top=-1", 400, "bad_parameter", "top"},
        {"GET", "/v1/profiles/app/hot?since=lunch", 400, "bad_parameter", "since"},
        {"GET", "/v1/profiles/app/hot?workload=default=much", 400, "bad_parameter", "much"},
        {"GET", "/v1/profiles/app/head", 400, "bad_parameter", "function"},
        {"GET", "/v1/profiles/app/export?format=xml", 400, "bad_parameter", "xml"},
        {"GET", "/v1/profiles/app/export?md5=maybe", 400, "bad_parameter", "md5"},
        {"GET", "/v1/profiles/app/export?format=text&compress", 400, "unsupported", "compression"},
    };
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", calls);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        http_request request = {.method = cases[i].method, .path = cases[i].path};
        expect_error_at(request.path, http_send(daemon->socket, request), cases[i].status,
                        cases[i].code, cases[i].cause);
    }
    daemon_stop(daemon);
}

/* Returns once the daemon holds all of `body` but its last line, so what it has is valid text. */
static upload stall(const test_daemon *daemon, blob body)
{
    size_t sent = body.size - strlen(" 1: 1\n");
    upload push = upload_begin(daemon->socket, "slow", body, sent);
    for (unsigned tries = 0; daemon_stat(daemon, "/bytes_in_flight") < sent;)
        wait_a_little(&tries, "the upload to arrive");
    return push;
}

Test(http, too_much_in_flight_gives_503_until_there_is_room)
{
    test_daemon *daemon = daemon_start("limits: {in_flight: 64KiB}\n");
    blob body = body_of_functions(2000);
    upload slow = stall(daemon, body);

    http_reply busy = daemon_try_push(daemon, "app", body, NULL);
    expect_error(busy, 503, "busy", "");
    cr_expect_not_null(http_header(busy, "Retry-After"));

    upload_send_rest(&slow);
    expect_contains(upload_reply(&slow), "HTTP/1.1 200");
    daemon_await_stat(daemon, "/bytes_in_flight", 0);
    daemon_push_blob(daemon, "app", body);
    expect_text(daemon_text(daemon, "app"), body.data);

    daemon_await_stat(daemon, "/bytes_in_flight", 0);
    expect_field(daemon_push_blob(daemon, "alone", body_of_functions(4000)), "/records", "4000");
    daemon_stop(daemon);
}

Test(http, a_cut_upload_stores_nothing_and_frees_its_room)
{
    test_daemon *daemon = daemon_start(NULL);
    upload slow = stall(daemon, body_of_functions(2000));
    upload_cut(&slow);
    daemon_await_stat(daemon, "/bytes_in_flight", 0);
    expect_field(daemon_push(daemon, "app", calls), "/seq", "1");
    expect_count(field_length(daemon_get(daemon, "/v1/profiles").json, "/profiles"), 1);
    daemon_stop(daemon);
}

Test(http, a_silent_upload_is_dropped)
{
    test_daemon *daemon = daemon_start("limits: {idle_time: 1s}\n");
    upload slow = upload_begin(daemon->socket, "slow", blob_of(calls), strlen("main:90:1\n"));
    expect_text(upload_reply(&slow), "");
    daemon_await_stat(daemon, "/bytes_in_flight", 0);
    expect_field(daemon_get(daemon, "/v1/profiles").json, "/profiles", "[]");
    daemon_stop(daemon);
}
