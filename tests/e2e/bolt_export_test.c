/* export --format bolt, on address files whose binaries the daemon never gets. */
#include "support/sampled.h"

#include <criterion/criterion.h>
#include <string.h>

#define ADDRESSES(lines) "profhub addresses 1\n" lines "end\n"
#define APP "binary aa11 app\n"
#define LIBRARY "binary bb22 libcodec.so\n"
#define EXPORT(daemon, ...) cli(daemon, "export", "app", "--format", "bolt", "-o", "-", __VA_ARGS__)

Test(bolt_export, sums_both_routes_with_their_weights)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?build=v1&method=software&workload=web",
                ADDRESSES(APP "T 1184 1160 1184 9\nT 0 1140 1184 3\nT 1150 2000 0 2\n"));
    daemon_push(daemon, "app?build=v1&method=software&workload=batch",
                "profhub addresses 1\n" APP
                "T 1184 1160 1184 100\nconverted 15\nmain:7:1\n 1: 7\n");
    expect_text(EXPORT(daemon, "--build=v1").out,
                "T 0 1140 1184 3\nT 1184 1160 1184 109\nB 1150 2000 2 0\n");
    expect_text(EXPORT(daemon, "--workload=web=2", "--workload=batch=0.5").out,
                "T 0 1140 1184 6\nT 1184 1160 1184 68\nB 1150 2000 4 0\n");
    expect_text(EXPORT(daemon, "--workload=batch=100000000000000000").out,
                "T 1184 1160 1184 9223372036854775807\n");
    daemon_stop(daemon);
}

Test(bolt_export, is_about_one_binary)
{
    const char *both = ADDRESSES(APP "T 10 20 30 1\n" LIBRARY "T 40 50 60 2\n");
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?build=aa11&method=software", both);
    daemon_push(daemon, "app?build=v2&method=software", both);

    run_result named = EXPORT(daemon, "--build=aa11");
    expect_text(named.out, "T 10 20 30 1\n");
    expect_contains(named.err, "--binary chooses another: bb22 (libcodec.so)");
    expect_contains(EXPORT(daemon, "--build=v2").err, "--binary: aa11 (app), bb22 (libcodec.so)");
    expect_text(EXPORT(daemon, "--build=all", "--binary=bb22").out, "T 40 50 60 4\n");
    expect_failure(EXPORT(daemon, "--binary=cc33"), "no branches of the binary cc33");
    expect_failure(EXPORT(daemon, "--binary=./missing"), "missing");
    expect_error(daemon_get(daemon, "/v1/profiles/app/export?format=bolt&binary=app"), 400,
                 "bad_parameter", "a build id");
    daemon_stop(daemon);
}

Test(bolt_export, waits_for_no_binary)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?build=v1&method=timer", "f:1:1\n 1: 1\n");
    daemon_push(daemon, "app?build=v2&method=software", ADDRESSES(APP "T 10 20 30 1000000\n"));
    expect_text(EXPORT(daemon, "--half-life=1d").out, "T 10 20 30 1000000\n");
    expect_text(EXPORT(daemon, "--build=all").out, "T 10 20 30 1000000\n");
    daemon_stop(daemon);
}

Test(bolt_export, says_what_has_no_branches)
{
    test_daemon *daemon = daemon_start(NULL);
    expect_failure(EXPORT(daemon, "--build=v1"), "no profile 'app'");
    daemon_push(daemon, "app?build=v1&method=timer", ADDRESSES(APP "S 1160 5\n"));
    daemon_push(daemon, "app?build=v1", "main:7:1\n 1: 7\n");
    expect_failure(EXPORT(daemon, "--method=all"), "no branch records");

    daemon_push(daemon, "app?build=v1&method=software", ADDRESSES(APP "T 10 20 30 1\n"));
    run_result mixed = EXPORT(daemon, "--method=all");
    expect_text(mixed.out, "T 10 20 30 1\n");
    expect_contains(mixed.err, "2 fragments");
    daemon_stop(daemon);
}

Test(bolt_export, refuses_the_options_of_other_formats)
{
    static const char *const options[] = {"--md5",         "--layout=flat",
                                          "--allow-empty", "--max-size=1MiB",
                                          "--source=.",    "--if-similarity-below=0.9"};
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?build=v1&method=software", ADDRESSES(APP "T 10 20 30 1\n"));
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        run_result result = EXPORT(daemon, options[i]);
        expect_count(result.status, 2);
        expect_contains(result.err, format("%.*s is only for the other formats",
                                           (int)strcspn(options[i], "="), options[i]));
    }
    expect_contains(cli(daemon, "export", "app", "--binary=aa11", "-o", "-").err,
                    "--binary is only for --format bolt");
    daemon_stop(daemon);
}

Test(bolt_export, refuses_outliers)
{
    test_daemon *daemon = daemon_start(NULL);
    for (unsigned i = 1; i <= 30; i++)
        daemon_push(daemon, "app?build=v1&method=software",
                    format(ADDRESSES(APP "T 10 20 30 %u\n"), 100 + i));
    daemon_push(daemon, "app?build=v1&method=software",
                ADDRESSES(APP "T 10 20 30 1000000000000\n"));
    expect_failure(EXPORT(daemon, "--build=v1"), "--allow-outliers");
    expect_text(EXPORT(daemon, "--allow-outliers").out, "T 10 20 30 1000000003465\n");
    daemon_stop(daemon);
}

Test(bolt_export, has_a_hash_and_can_be_a_snapshot)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?build=v1&method=software", ADDRESSES(APP "T 10 20 30 4\n"));
    const char *file = temp_path("branches");
    json_object *answer =
        parse_json(cli_ok(daemon, "export", "app", "--format=bolt", "-o", file, "--json").out);
    expect_field(answer, "/binary/branches", "4");
    const char *hash = field_text(answer, "/sha256");
    expect_contains(run_ok(ARGS("sha256sum", file)).out, hash);
    expect_text(run_ok(ARGS("curl", "-s", "-w", "%{http_code}", "--unix-socket", daemon->socket,
                            "-H", format("If-None-Match: \"%s\"", hash),
                            "http://localhost/v1/profiles/app/export?format=bolt"))
                    .out,
                "304");

    expect_contains(cli_ok(daemon, "snapshot", "create", "app", "--format=bolt").out, hash);
    expect_text(cli_ok(daemon, "snapshot", "get", "app", hash, "-o", "-").out, "T 10 20 30 4\n");
    daemon_stop(daemon);
}
