/* carried_export_test.c: POST export, with line moves written by hand. */
#include "proto/build_moves.h"
#include "support/daemon.h"
#include "support/moves.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static void add_moves(ph_buffer *body, const char *build, const ph_function_move *moves)
{
    ph_build_moves_put(body, build, moves_of(moves));
}

/* Empties the body. */
static http_reply post(const test_daemon *daemon, const char *parameters, ph_buffer *body,
                       const char *const *headers)
{
    http_reply reply = http_send(
        daemon->socket, (http_request){"POST", format("/v1/profiles/app/export?%s", parameters),
                                       (blob){(const char *)body->data, body->size}, headers});
    ph_buffer_clear(body);
    return reply;
}

Test(carried_export, the_cache_and_the_etag_follow_the_moves)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *plain = "f:40:1\n 1: 10\n 2: 20\n 3: 10\n";
    daemon_push(daemon, "app?build=1", plain);
    expect_text(daemon_text(daemon, "app"), plain);

    ph_buffer body = {0};
    add_moves(&body, "1", MOVES(EDITED("f", {1, 1, 1}, {2, 5, 1})));
    http_reply first = post(daemon, "format=text", &body, NULL);
    expect_text(first.body.data, "f:30:1\n 1: 10\n 5: 20\n");
    const char *const *known = ARGS(format("If-None-Match: %s", http_header(first, "ETag")));

    add_moves(&body, "1", MOVES(EDITED("f", {1, 1, 1}, {2, 5, 1})));
    http_reply same = post(daemon, "format=text", &body, known);
    expect_count(same.status, 304);
    expect_field(parse_json(http_header(same, "Profhub-Answer")), "/carried/samples",
                 "{'stayed':10,'moved':20,'dropped':10,'unsure':0,'unmapped':0,'probes':0}");

    add_moves(&body, "1", MOVES(EDITED("f", {1, 1, 1})));
    expect_contains(http_header(post(daemon, "", &body, NULL), "Profhub-Answer"),
                    "most samples are of lines that the source tree no longer has");

    add_moves(&body, "1", MOVES(EDITED("f", {1, 2, 3})));
    expect_text(post(daemon, "format=text", &body, known).body.data,
                "f:40:1\n 2: 10\n 3: 20\n 4: 10\n");
    expect_text(daemon_text(daemon, "app"), plain);
    daemon_stop(daemon);
}

Test(carried_export, a_new_default_build_does_not_get_the_moves_of_the_old)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?build=1", "f:10:1\n 1: 10\n");
    daemon_push(daemon, "app?build=2", "f:70:1\n 1: 70\n");
    cli_ok(daemon, "pin", "app", "2");
    ph_buffer body = {0};
    add_moves(&body, "1", MOVES(EDITED("f", {1, 2, 1})));
    expect_text(post(daemon, "format=text", &body, NULL).body.data, "f:10:1\n 2: 10\n");
    daemon_stop(daemon);
}

Test(carried_export, describes_the_default_build_as_a_plain_export_does)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *const *export =
        ARGS("export", "app", "--json", "-o", temp_path("out"), "--allow-empty");
    const char *const *carrying =
        args_join(export, ARGS("--source", temp_dir(), "--allow-unmapped"));
    expect_contains(run_ok(cli_args(daemon, carrying)).err, "no profile 'app'");

    daemon_push(daemon, "app?build=1", "f:9000:1\n 1: 9000\n");
    daemon_push(daemon, "app?build=2", "f:1:1\n 1: 1\n");
    for (int pinned = 0; pinned <= 1; pinned++) {
        json_object *plain = parse_json(run_ok(cli_args(daemon, export)).out);
        json_object *carried = parse_json(run_ok(cli_args(daemon, carrying)).out);
        cr_expect(pinned ? field_flag(plain, "/selection/pinned")
                         : field_length(plain, "/warnings"));
        expect_field(carried, "/selection", field_json(plain, "/selection"));
        expect_field(carried, "/warnings", field_json(plain, "/warnings"));
        expect_field(carried, "/carried/unmapped", "1.000000");
        cli_ok(daemon, "pin", "app", "1");
    }
    daemon_stop(daemon);
}

Test(carried_export, says_that_probes_are_left_to_their_checksums)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", "f:9:1\n 1: 9\n !CFGChecksum: 7\n");
    expect_contains(cli_ok(daemon, "export", "app", "-o", temp_path("out"), "--source", temp_dir(),
                           "--allow-unmapped")
                        .out,
                    "No sample was moved: the profile is probe-based");
    daemon_stop(daemon);
}

static test_daemon *start_with_two_builds(void)
{
    test_daemon *daemon = daemon_start("history: {retention: off}\n");
    daemon_push(daemon, "app?build=1&workload=a&time=2024-03-01", "f:808:8\n 1: 800\n 2: 8\n");
    daemon_push(daemon, "app?build=1&workload=b&time=2024-03-01", "g:1:1\n 1: 1\n");
    daemon_push(daemon, "app?build=2&workload=a&time=2024-03-03", "f:505:5\n 2: 500\n 3: 5\n");
    daemon_push(daemon, "app?build=2&workload=b&time=2024-03-03", "g:1:1\n 1: 1\n");
    return daemon;
}

Test(carried_export, builds_are_each_carried_with_their_weights_and_then_added)
{
    test_daemon *daemon = start_with_two_builds();
    ph_buffer body = {0};
    add_moves(&body, "2", MOVES(EDITED("f", {2, 4, 2})));
    add_moves(&body, "1", MOVES(EDITED("f", {1, 4, 2})));
    expect_text(post(daemon, "format=text&half_life=1d&workload=a%3D2", &body, NULL).body.data,
                "f:1414:14\n 4: 1400\n 5: 14\n");
    daemon_stop(daemon);
}

Test(carried_export, without_moves_it_has_the_bytes_of_a_plain_export)
{
    test_daemon *daemon = start_with_two_builds();
    const char *const *options =
        ARGS("format=text&workload=b%3D0.5", "md5=1&compress=1&half_life=5d", "format=gcov",
             "format=pprof", "format=binary&function=g");
    for (; *options; options++) {
        ph_buffer body = {0};
        add_moves(&body, "1", MOVES(KEPT("f")));
        add_moves(&body, "2", MOVES(KEPT("g")));
        expect_same(post(daemon, *options, &body, NULL).body,
                    daemon_fetch(daemon, format("app/export?build=all&%s", *options)));
    }
    daemon_stop(daemon);
}

Test(carried_export, refuses_a_bad_body)
{
    test_daemon *daemon = start_with_two_builds();
    ph_buffer body = {0};
    ph_put_string(&body, "f:1:1\n 1: 1\n");
    expect_error(post(daemon, "", &body, NULL), 400, "bad_parameter", "not line moves");
    add_moves(&body, "1", MOVES(KEPT("f")));
    add_moves(&body, "1", MOVES(KEPT("f")));
    expect_error(post(daemon, "", &body, NULL), 400, "bad_parameter", "build '1' twice");
    add_moves(&body, "1", MOVES(KEPT("f")));
    add_moves(&body, "2", MOVES(EDITED("f", {1, 1, 5}, {2, 2, 1})));
    expect_error(post(daemon, "", &body, NULL), 400, "bad_parameter", "overlap");
    add_moves(&body, "1", MOVES(GONE("f"), GONE("g")));
    expect_error(post(daemon, "", &body, NULL), 404, "empty_selection", "the right folder");
    daemon_stop(daemon);
}
