/* overload_test.c: the caps, and clients that would hold up the others. */
#include "support/bodies.h"
#include "support/daemon.h"
#include "support/uploads.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <sys/socket.h>

static const char small[] = "main:10:1\n 1: 10\n";

/* A connection that has just closed counts until the daemon has read its end, so a new one may be
 * refused. Only an answer proves that this one has a place. */
static process *hold_a_connection(const test_daemon *daemon)
{
    const char *const *follow = cli_args(daemon, ARGS_KEPT("stats", "--follow"));
    process *tail = process_start(follow, (blob){0});
    for (unsigned tries = 0; !process_out(tail).size; wait_a_little(&tries, "a connection")) {
        if (!process_is_running(tail))
            tail = process_start(follow, (blob){0});
    }
    return tail;
}

Test(overload, a_connection_too_many_is_told_to_come_again)
{
    test_daemon *daemon = daemon_start("limits: {connections: 2}\n");
    process *first = hold_a_connection(daemon);
    hold_a_connection(daemon);
    http_reply reply = daemon_get(daemon, "/v1/profiles");
    expect_error(reply, 503, "busy", "limit of connections");
    expect_text(http_header(reply, "Retry-After"), "1");
    expect_count(daemon_get(daemon, "/healthz").status, 200);
    expect_contains(daemon_get(daemon, "/metrics").body.data, "\nprofhub_connections 2\n");
    process_signal(first, SIGTERM);
    process_wait(first);
    cli_ok(daemon, "push", "app", temp_text("small", small));
    daemon_stop(daemon);
}

Test(overload, a_series_too_many_is_refused_and_leaves_nothing)
{
    test_daemon *daemon = daemon_start("limits: {series: 2}\n");
    daemon_push(daemon, "app?workload=a", small);
    daemon_push(daemon, "app?workload=b", small);
    expect_error(daemon_try_push(daemon, "other", blob_of(small), NULL), 413, "too_large",
                 "limits.series");
    daemon_push(daemon, "app?workload=a&time=5h", small);
    expect_error(daemon_get(daemon, "/v1/profiles/other"), 404, "unknown_profile", "are: app");
    cli_ok(daemon, "drop", "app", "--build", "all", "--workload", "b", "--yes");
    daemon_push(daemon, "other", small);
    daemon_stop(daemon);
}

Test(overload, a_warning_comes_before_the_limit_of_series)
{
    test_daemon *daemon = daemon_start("limits: {series: 5}\n");
    for (unsigned build = 1; build <= 4; build++) {
        expect_field(daemon_get(daemon, "/healthz").json, "/status", "'ok'");
        daemon_push(daemon, format("app?build=%u", build), small);
        expect_count(daemon_stat(daemon, "/series"), build);
    }
    const char *warning = "has 4 series, and at 5 it refuses";
    daemon_await_log(daemon, warning);
    daemon_restart(daemon);
    expect_contains(daemon_get(daemon, "/healthz").body.data, warning);
    expect_contains(daemon_get(daemon, "/v1/stats").body.data, warning);
    expect_contains(daemon_get(daemon, "/metrics").body.data, "\nprofhub_series_limit 5\n");
    cli_ok(daemon, "drop", "app", "--build", "1", "--yes");
    expect_count(daemon_stat(daemon, "/series"), 3);
    expect_field(daemon_get(daemon, "/healthz").json, "/status", "'ok'");
    daemon_stop(daemon);
}

Test(overload, a_flood_on_one_profile_leaves_room_for_the_others)
{
    test_daemon *daemon = daemon_start("limits: {in_flight: 100KB}\n");
    blob body = body_of_functions(2000);
    upload promised = upload_begin(daemon->socket, "flood", body_of_functions(100000), 1);
    daemon_await_stat(daemon, "/bytes_in_flight", 1);
    upload stalled = upload_begin(daemon->socket, "flood", body, body.size - 1);
    daemon_await_stat(daemon, "/bytes_in_flight", body.size);
    expect_error(daemon_try_push(daemon, "flood", body, NULL), 503, "busy", "its half");
    daemon_push_blob(daemon, "app", body);
    upload_cut(&promised);
    upload_cut(&stalled);
    daemon_stop(daemon);
}

Test(overload, a_push_is_charged_for_what_has_come)
{
    test_daemon *daemon = daemon_start("limits: {in_flight: 100KB}\n");
    upload first = upload_begin(daemon->socket, "app", body_of_functions(10), 1);
    daemon_await_stat(daemon, "/bytes_in_flight", 1);
    upload large = upload_begin(daemon->socket, "app", body_of_functions(10000), 1);
    daemon_await_stat(daemon, "/bytes_in_flight", 2);
    upload_send_rest(&first);
    expect_contains(upload_reply(&first), "200 OK");
    upload_send_rest(&large);
    expect_contains(upload_reply(&large), "200 OK");
    daemon_stop(daemon);
}

Test(overload, half_sent_pushes_do_not_wait_for_each_other)
{
    test_daemon *daemon = daemon_start("limits: {in_flight: 100KB}\n");
    blob body = body_of_functions(2000);
    upload pushes[3];
    for (size_t i = 0; i < 3; i++)
        pushes[i] = upload_begin(daemon->socket, "app", body, 15000);
    daemon_await_stat(daemon, "/bytes_in_flight", 45000);
    for (size_t i = 0; i < 3; i++) {
        upload_send_rest(&pushes[i]);
        expect_contains(upload_reply(&pushes[i]), i < 2 ? "try again" : "200 OK");
    }
    daemon_stop(daemon);
}

Test(overload, a_trickle_gives_way_only_to_a_push_that_needs_its_memory)
{
    test_daemon *daemon = daemon_start("limits: {in_flight: 100KB, idle_time: 1h}\n");
    blob body = body_of_functions(2000);
    upload larger = upload_begin(daemon->socket, "app", body, body.size - 1);
    upload smaller = upload_begin(daemon->socket, "other", body, body.size - 2);
    daemon_await_stat(daemon, "/bytes_in_flight", 2 * body.size - 3);
    for (unsigned tries = 0; daemon_try_push(daemon, "third", body, NULL).status != 200;)
        wait_a_little(&tries, "a trickle to give way");
    upload_send_rest(&larger);
    expect_contains(upload_reply(&larger), "too slowly");
    upload_send_rest(&smaller);
    expect_contains(upload_reply(&smaller), "200 OK");
    daemon_stop(daemon);
}

Test(overload, idle_connections_give_way_first_and_then_slow_ones)
{
    test_daemon *daemon = daemon_start("limits: {connections: 3, idle_time: 1h}\n");
    hold_a_connection(daemon);
    upload slow = upload_begin(daemon->socket, "app", blob_of(small), 1);
    daemon_await_stat(daemon, "/bytes_in_flight", 1);
    upload idle = connection_begin(daemon->socket);
    hold_a_connection(daemon);
    expect_text(upload_reply(&idle), "");
    expect_contains(daemon_get(daemon, "/metrics").body.data, "\nprofhub_bytes_in_flight 1\n");
    hold_a_connection(daemon);
    expect_text(upload_reply(&slow), "");
    daemon_await_log(daemon, "other clients need its connection");
    daemon_stop(daemon);
}

Test(overload, readers_that_have_stopped_hold_up_nobody)
{
    test_daemon *daemon = daemon_start("limits: {exports: 1}\n");
    blob large = body_of_functions(200000);
    daemon_push_blob(daemon, "app", large);
    process *tail = process_start(cli_args(daemon, ARGS("stats", "--follow", "--json")), (blob){0});
    process *export = process_start(
        args_join(ARGS("sh", "-c",
                       "\"$@\" | { head -c 1; while [ ! -e \"$0\" ]; do sleep 0.05; done; }",
                       temp_path("done")),
                  cli_args(daemon, ARGS("export", "app", "--format", "text", "-o", "-"))),
        (blob){0});
    for (unsigned tries = 0; !process_out(tail).size || !process_out(export).size;)
        wait_a_little(&tries, "both to start");
    process_signal(tail, SIGSTOP);
    daemon_push(daemon, "other", small);
    expect_text(daemon_text(daemon, "other"), small);
    expect_text(daemon_text(daemon, "app"), large.data);
    temp_text("done", "");
    process_wait(export);
    process_signal(tail, SIGCONT);
    daemon_stop(daemon);
}

static const char large_export[] = "/v1/profiles/app/export?format=text";

Test(overload, slow_readers_leave_the_workers_to_others)
{
    test_daemon *daemon = daemon_start("{memory_budget: 16MiB, limits: {idle_time: 1h}}\n");
    daemon_push_blob(daemon, "app", body_of_functions(60000));
    daemon_push(daemon, "other", small);
    upload readers[4] = {download_begin(daemon->socket, "/v1/backup")};
    for (size_t i = 1; i < 4; i++)
        readers[i] = download_begin(daemon->socket, large_export);
    expect_text(daemon_text(daemon, "other"), small);
    cli_ok(daemon, "verify");
    cli_ok(daemon, "backup", "-o", temp_path("copy.db"));
    for (size_t i = 0; i < 4; i++)
        cr_expect(download_is_whole(&readers[i]));
    daemon_stop(daemon);
}

/* Each reader has a selection of its own, which is larger than the budget. */
Test(overload, slow_readers_give_way_once_their_memory_holds_up_others)
{
    test_daemon *daemon =
        daemon_start("{memory_budget: 1MiB, limits: {exports: 1, idle_time: 1h}}");
    daemon_push_blob(daemon, "app", body_of_functions(60000));
    daemon_push(daemon, "other", small);
    upload first = download_begin(daemon->socket, large_export);
    daemon_push(daemon, "app", small);
    upload second = download_begin(daemon->socket, large_export);
    expect_text(daemon_text(daemon, "other"), small);
    daemon_await_log(daemon, "other clients need its memory");
    cr_expect_not(download_is_whole(&first));
    upload_cut(&second);
    daemon_stop(daemon);
}
