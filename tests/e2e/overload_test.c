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

Test(overload, a_trickle_loses_its_memory)
{
    test_daemon *daemon = daemon_start("limits: {idle_time: 2s}\n");
    upload slow = upload_begin(daemon->socket, "app", body_of_functions(10000), 1000);
    for (unsigned tries = 0; !daemon_stat(daemon, "/bytes_in_flight");)
        wait_a_little(&tries, "the first bytes");
    for (unsigned tries = 0; daemon_stat(daemon, "/bytes_in_flight");
         wait_a_little(&tries, "the refusal")) {
        cr_assert_eq(send(slow.descriptor, slow.unsent.data, 1, MSG_NOSIGNAL), 1);
        slow.unsent = (blob){slow.unsent.data + 1, slow.unsent.size - 1};
    }
    upload_send_rest(&slow);
    expect_contains(upload_reply(&slow), "too slowly");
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
    test_daemon *daemon = daemon_start("{memory_budget: 32MiB, limits: {idle_time: 1h}}\n");
    daemon_push_blob(daemon, "app", body_of_functions(200000));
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
