/* watching_test.c: /metrics, /healthz, and each profile's last push and refusals. */
#include "support/bodies.h"
#include "support/daemon.h"

#include <criterion/criterion.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

static const char small[] = "main:10:1\n 1: 10\n";
static const char bad[] = "main:10:1\n 1: x\n";

static json_object *stats_of(const test_daemon *daemon)
{
    return daemon_get(daemon, "/v1/stats").json;
}

static const char *metrics_of(const test_daemon *daemon)
{
    return daemon_get(daemon, "/metrics").body.data;
}

static double sample(const char *metrics, const char *series)
{
    const char *start = format("\nprofhub_%s ", series);
    const char *found = strstr(metrics, start);
    if (!found)
        fail_test("no %s in:\n%s", series, metrics);
    return strtod(found + strlen(start), NULL);
}

Test(watching, promtool_accepts_the_metrics_whatever_the_names)
{
    require_tool("promtool");
    test_daemon *daemon = daemon_start(NULL);
    for (const char *const *name =
             ARGS("a\"} 1", "back\\", "\\n", "é☃ #{a=\"b\",}", "%s%n", "line\nbreak", "\xff");
         *name; name++) {
        daemon_try_push(daemon, url_escape(*name), blob_of(small), NULL);
        daemon_try_push(daemon, url_escape(*name), blob_of(bad), NULL);
    }
    http_reply reply = daemon_get(daemon, "/metrics");
    expect_contains(http_header(reply, "Content-Type"), "text/plain; version=0.0.4");
    run_result checked = run_with_input(ARGS("promtool", "check", "metrics"), reply.body);
    expect_count(checked.status, 0);
    expect_text(checked.err, "");
    for (const char *const *label =
             ARGS("a\\\"} 1", "back\\\\", "\\\\n", "é☃ #{a=\\\"b\\\",}", "%s%n");
         *label; label++)
        expect_count(
            sample(reply.body.data, format("profile_refusals_total{profile=\"%s\"}", *label)), 1);
    expect_count(sample(reply.body.data, "refusals_total"), 9);
    expect_contains(cli_ok(daemon, "stats").out, "line\\x0abreak");
    daemon_stop(daemon);
}

Test(watching, metrics_count_what_happened)
{
    test_daemon *daemon = daemon_start(NULL);
    time_t before = time(NULL);
    for (int i = 0; i < 3; i++)
        daemon_push(daemon, "app?time=5h", small);
    daemon_query(daemon, "app/hot");
    const char *metrics = metrics_of(daemon);
    expect_count(sample(metrics, "fragments_total"), 3);
    expect_count(sample(metrics, "bytes_total"), 3 * strlen(small));
    expect_count(sample(metrics, "healthy"), 1);
    expect_count(sample(metrics, "commit_latency_seconds_bucket{le=\"+Inf\"}"), 3);
    expect_count(sample(metrics, "query_latency_seconds_count"), 1);
    double taken = sample(metrics, "query_latency_seconds_sum");
    for (const char *const *bound = ARGS("0.0003", "0.001", "0.01", "0.3", "30"); *bound; bound++)
        expect_count(sample(metrics, format("query_latency_seconds_bucket{le=\"%s\"}", *bound)),
                     taken <= strtod(*bound, NULL));
    double pushed = sample(metrics, "profile_last_push_timestamp_seconds{profile=\"app\"}");
    cr_expect(pushed >= (double)before && pushed <= (double)time(NULL));
    daemon_stop(daemon);
}

Test(watching, the_last_push_outlasts_a_crash_and_goes_with_its_profile)
{
    test_daemon *daemon = daemon_start("history: {retention: 30d, check_every: 20ms}\n");
    daemon_push(daemon, "app?time=20d", small);
    daemon_push(daemon, "other", small);
    const char *pushed = field_text(stats_of(daemon), "/profiles/0/last_push");
    daemon_await_maintenance(daemon);
    daemon_kill(daemon);
    daemon_launch(daemon);
    expect_text(field_text(stats_of(daemon), "/profiles/0/last_push"), pushed);
    expect_text(field_text(daemon_get(daemon, "/v1/profiles").json, "/profiles/0/last_push"),
                pushed);

    daemon_push(daemon, "expired?time=29d", small);
    daemon_reload(daemon, "history: {retention: 28d, check_every: 20ms}\n");
    daemon_await_maintenance(daemon);
    expect_count(field_length(stats_of(daemon), "/profiles"), 2);
    daemon_configure(daemon, NULL);
    cli_ok(daemon, "drop", "app", "--build", "all", "--yes");
    expect_count(field_length(stats_of(daemon), "/profiles"), 1);
    expect_field(stats_of(daemon), "/profiles/0/name", "'other'");
    daemon_stop(daemon);
}

Test(watching, refusals_come_latest_first_with_their_reasons)
{
    test_daemon *daemon = daemon_start(NULL);
    for (int i = 0; i < 6; i++)
        daemon_try_push(daemon, "app?weight=0", blob_of(small), NULL);
    expect_field(stats_of(daemon), "/profiles/0/last_push", "null");
    daemon_try_push(daemon, "app",
                    blob_of("12 a\nf:1:1\n 1: 1\n12 b\nf:1:1\n 1: x\n12 a\ng:1:1\n 1: 1\n"),
                    ARGS("Content-Type: application/x-profhub-bundle"));
    json_object *app = field(stats_of(daemon), "/profiles/0");
    cr_expect_not_null(field(app, "/last_push"));
    expect_field(app, "/refusals", "8");
    expect_count(field_length(app, "/recent_refusals"), 5);
    expect_field(app, "/recent_refusals/0/status", "409");
    expect_field(app, "/recent_refusals/1/code", "'bad_fragment'");
    expect_field(app, "/recent_refusals/1/line", "2");
    expect_field(app, "/recent_refusals/4/message", "'weight must be at least 1'");
    const char *table = cli_ok(daemon, "stats").out;
    expect_contains(table, "LAST PUSH");
    expect_contains(table, "409  the key 'a' was already used");
    expect_contains(table, "400  line 2: ");
    daemon_stop(daemon);
}

Test(watching, a_denied_push_is_shown_and_its_sender_sees_no_metrics)
{
    require_tool("setpriv");
    require_root();
    cr_assert_eq(chmod(temp_dir(), 0711), 0);
    test_daemon *daemon = daemon_start("access: {admin: 61001}\n");
    const char *const *curl =
        ARGS("setpriv", "--reuid=61001", "--regid=61001", "--clear-groups", "curl", "--silent",
             "--noproxy", "*", "--unix-socket", daemon->socket);
    run_ok(args_join(curl, ARGS("-d", small, "http://localhost/v1/profiles/app/fragments")));
    expect_field(stats_of(daemon), "/profiles/0/recent_refusals/0/status", "403");
    expect_contains(run_ok(args_join(curl, ARGS("http://localhost/metrics"))).out,
                    "lacks the query right");
    daemon_stop(daemon);
}

Test(watching, made_up_names_displace_only_each_other)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", small);
    daemon_try_push(daemon, "app", blob_of(bad), NULL);
    for (int i = 100; i < 300; i++)
        daemon_try_push(daemon, format("stray%d%0*d", i, i % 2 * 5000, 0), blob_of(bad), NULL);
    http_reply reply = daemon_get(daemon, "/v1/stats");
    expect_count(field_length(reply.json, "/profiles"), 1 + 64);
    expect_field(reply.json, "/profiles/0/refusals", "1");
    expect_field(reply.json, "/profiles/1/name", "'stray2360'");
    cr_expect_lt(reply.body.size, 64UL * 1024);
    cr_expect_null(strstr(metrics_of(daemon), "stray"));
    daemon_stop(daemon);
}

static http_reply await_health(const test_daemon *daemon, long status)
{
    http_reply reply;
    for (unsigned tries = 0; (reply = daemon_get(daemon, "/healthz")).status != status;)
        wait_a_little(&tries, "the health to change");
    return reply;
}

Test(watching, health_fails_with_a_commit_and_recovers_without_a_push)
{
    test_daemon *daemon = daemon_start("journal: {fold_after: 1h}\n");
    const char *const *key = ARGS("Idempotency-Key: a");
    daemon_try_push(daemon, "app", blob_of(small), key);
    pid_t pid = process_id(daemon->process);
    struct stat log;
    struct rlimit usual;
    cr_assert_eq(stat(format("%s-wal", daemon->database), &log), 0);
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    const struct rlimit tight = {(rlim_t)log.st_size + 200000, usual.rlim_max};
    cr_assert_eq(prlimit(pid, RLIMIT_FSIZE, &tight, NULL), 0);

    cr_expect_geq(daemon_try_push(daemon, "new", body_of_functions(20000), NULL).status, 500);
    expect_error(daemon_get(daemon, "/healthz"), 503, "busy", "the last commit failed: the store");
    /* Neither a repeat nor the daemon's own trial, which comes after a second, shows a recovery. */
    expect_field(daemon_try_push(daemon, "app", blob_of(small), key).json, "/duplicate", "true");
    sleep_ms(1500);
    const char *metrics = metrics_of(daemon);
    expect_count(sample(metrics, "healthy"), 0);
    expect_count(sample(metrics, "faults_total"), 1);
    expect_count(sample(metrics, "failed_commits_total"), 1);
    expect_field(stats_of(daemon), "/profiles/1/last_push", "null");

    cr_assert_eq(prlimit(pid, RLIMIT_FSIZE, &usual, NULL), 0);
    await_health(daemon, 200);
    expect_text(daemon_text(daemon, "app"), small);
    daemon_stop(daemon);
}

Test(watching, health_fails_while_the_writer_is_stalled)
{
    test_daemon *daemon = daemon_start("limits: {idle_time: 1s}\n");
    sqlite3 *blocker;
    cr_assert_eq(sqlite3_open(daemon->database, &blocker), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(blocker, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
    process *push = process_start(cli_args(daemon, ARGS("push", "app", "-")), blob_of(small));
    expect_error(await_health(daemon, 503), 503, "busy", "the writer has been stalled");
    sqlite3_close(blocker);
    expect_count(process_wait(push).status, 0);
    await_health(daemon, 200);
    daemon_stop(daemon);
}
