/* snapshot_test.c: exports that are named by their hash. */
#include "support/bodies.h"
#include "support/daemon.h"

#include <criterion/criterion.h>

static const char small[] = "main:10:1\n 1: 10\n";

static const char *sha256_of(blob content)
{
    return blob_copy(run_with_input(ARGS("sha256sum"), content).out, 64).data;
}

static http_reply get_unless(const test_daemon *daemon, const char *query, const char *tag)
{
    return http_send(daemon->socket,
                     (http_request){.path = format("/v1/profiles/%s", query),
                                    .headers = ARGS(format("If-None-Match: %s", tag))});
}

static void expect_tagged(const test_daemon *daemon, const char *query)
{
    http_reply first = get_unless(daemon, query, "\"other\"");
    const char *tag = format("\"%s\"", sha256_of(first.body));
    expect_text(http_header(first, "ETag"), tag);
    http_reply again = get_unless(daemon, query, format("\"other\", W/%s", tag));
    expect_count(again.status, 304);
    expect_count(again.body.size, 0);
    expect_text(http_header(again, "ETag"), tag);
    expect_same(daemon_fetch(daemon, query), first.body);

    daemon_push(daemon, "app", small);
    expect_count(get_unless(daemon, query, tag).status, 200);
}

Test(etag, is_the_hash_of_the_export_whether_or_not_that_is_kept)
{
    test_daemon *daemon = daemon_start("memory_budget: 1MiB\n");
    daemon_push(daemon, "app", small);
    expect_tagged(daemon, "app/export");
    daemon_push_blob(daemon, "app", body_of_functions(10000));
    expect_tagged(daemon, "app/export?format=text");
    expect_tagged(daemon, "app/export?layout=flat&max_size=100K");
    daemon_stop(daemon);
}

Test(etag, a_repeated_export_has_its_warnings_and_the_latest_seq)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", small);
    for (unsigned i = 1; i <= 2; i++) {
        json_object *answer = parse_json(
            cli_ok(daemon, "export", "app", "--symbol-list", "--json", "-o", temp_path("out")).out);
        expect_count(field_length(answer, "/warnings"), 1);
        expect_count(field_count(answer, "/seq"), i);
        expect_text(field_text(answer, "/sha256"), sha256_of(file_read(temp_path("out"))));
        daemon_push(daemon, "other", small);
    }
    daemon_stop(daemon);
}

Test(snapshot, outlasts_pushes_drops_and_crashes)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?build=v1", small);
    const char *hash = sha256_of(blob_of(small)), *out = temp_path("out");
    expect_contains(cli_ok(daemon, "snapshot", "create", "app", "--format", "text").out,
                    format(":\n%s\n", hash));
    expect_field(
        parse_json(cli_ok(daemon, "snapshot", "create", "app", "--format=TEXT", "--json").out),
        "/existed", "true");
    daemon_push(daemon, "app?build=v1", small);
    cli_ok(daemon, "snapshot", "create", "app");
    cli_ok(daemon, "drop", "app", "--build", "all", "--yes");
    daemon_kill(daemon);
    daemon_launch(daemon);

    json_object *listed = daemon_query(daemon, "app/snapshots");
    expect_count(field_length(listed, "/snapshots"), 2);
    expect_field(listed, "/snapshots/0/selection/builds", "['v1']");
    expect_field(listed, "/snapshots/0/options", "{'format':'text'}");
    expect_contains(cli_ok(daemon, "snapshot", "list").out, format("%.16s  app", hash));
    cli_ok(daemon, "snapshot", "get", "app", format("%.8s", hash), "-o", out);
    expect_text(file_read(out).data, small);
    expect_count(
        get_unless(daemon, format("app/snapshots/%s", hash), format("\"%s\"", hash)).status, 304);

    expect_count(cli(daemon, "snapshot", "delete", "other", hash).status, 1);
    cli_ok(daemon, "snapshot", "delete", "app", hash);
    expect_contains(cli(daemon, "snapshot", "get", "app", hash, "-o", out).err, "has no snapshot");
    expect_count(field_length(daemon_query(daemon, "app/snapshots"), "/snapshots"), 1);
    daemon_stop(daemon);
}

Test(snapshot, refusals_name_their_cause)
{
    test_daemon *daemon = daemon_start("limits: {body: 100}\n");
    daemon_push(daemon, "app", small);
    expect_contains(cli(daemon, "snapshot", "create", "app").err, "at most 100");
    expect_contains(cli(daemon, "snapshot", "get", "app", "abc", "-o", temp_path("out")).err,
                    "8 digits");
    expect_contains(cli(daemon, "snapshot").err, "one of: create, list, get, delete");
    expect_contains(cli_ok(daemon, "snapshot", "--help").out, "snapshot create");
    http_reply put = http_send(
        daemon->socket, (http_request){.method = "PUT", .path = "/v1/profiles/app/snapshots"});
    expect_text(http_header(put, "Allow"), "GET, POST");
    expect_field(daemon_query(daemon, "app/snapshots"), "/snapshots", "[]");
    daemon_stop(daemon);
}
