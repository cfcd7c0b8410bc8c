/* fleet_test.c: a real profile through a real broker, and nginx in front of the aggregators. */
#include "support/brokers.h"

#include <criterion/criterion.h>
#include <stdlib.h>

Test(fleet, a_delta_above_the_message_limit_is_split)
{
    blob art = file_read(corpus_path("android/libart_arm.afdo"));
    brokers *nats = brokers_start(MAX_BROKERS, "max_payload: 262144");
    test_daemon *single = daemon_start(NULL);
    test_daemon *host = forwarder_start(nats, "");
    test_daemon *replicas[] = {aggregator_start(nats, "name: a"),
                               aggregator_start(nats, "name: b")};
    daemon_push_blob(single, "art", art);
    daemon_push_blob(host, "art", art);
    blob wanted = daemon_fetch(single, "art/export?symbol_list=1");
    for (size_t i = 0; i < 2; i++) {
        daemon_await_fragments(replicas[i], "art", 1);
        expect_same(daemon_fetch(replicas[i], "art/export?symbol_list=1"), wanted);
        daemon_stop(replicas[i]);
    }
    cr_expect_gt(brokers_stream(nats)->State.Msgs, 1);
    daemon_stop(host);
    daemon_stop(single);
}

static const char *replaced(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);
    if (!at)
        fail_test("the snippet has no '%s'", old);
    return format("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static const char *snippet_in_the_manual(void)
{
    const char *start =
        strstr(file_read(source_path("docs/operations/fleet.md")).data, "```nginx\n");
    if (!start)
        fail_test("docs/operations/fleet.md has no nginx snippet");
    start += strlen("```nginx\n");
    return blob_copy(start, (size_t)(strstr(start, "```") - start)).data;
}

static run_result ask(const char *url, const char *profile)
{
    return run(ARGS(program_path("profhub"), "--url", url, "--token-file", temp_path("token"),
                    "--ca-file", temp_path("tls.pem"), "head", profile, "main", "--json"));
}

Test(fleet, the_nginx_snippet_routes_by_profile_and_fails_over)
{
    require_tool("nginx");
    require_tool("openssl");
    temp_text("token", "0123456789abcdef");
    run_ok(ARGS("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                "-nodes", "-subj", "/CN=localhost", "-addext",
                "subjectAltName=DNS:localhost,DNS:profhub.example", "-keyout", temp_path("tls.key"),
                "-out", temp_path("tls.pem")));
    brokers *nats = brokers_start(1, "");
    test_daemon *host = forwarder_start(nats, "");
    daemon_push(host, "web-shop", "main:11:1\n 1: 11\n");
    daemon_push(host, "db", "main:22:1\n 1: 22\n");

    const char *snippet = snippet_in_the_manual();
    const char *owners[][3] = {
        {"web-1", "web*", "web-shop"}, {"web-2", "web*", "web-shop"}, {"rest-1", "db", "db"}};
    test_daemon *aggregators[3];
    for (size_t i = 0; i < 3; i++) {
        const char *address = format("127.0.0.1:%u", reserve_port());
        aggregators[i] = daemon_start(
            format("tcp: {listen: '%s', certificate: tls.pem, key: tls.key,"
                   " tokens: [{file: token, rights: query}]}\n%s",
                   address,
                   fleet_settings(nats, "aggregate",
                                  format("name: %s, profiles: '%s'", owners[i][0], owners[i][1]))));
        daemon_await_fragments(aggregators[i], owners[i][2], 1);
        snippet = replaced(snippet, format("%s.example:7878", owners[i][0]), address);
    }
    unsigned port = reserve_port();
    snippet = replaced(snippet, "listen 443", format("listen 127.0.0.1:%u", port));
    snippet = replaced(snippet, "ca.pem", "tls.pem");
    const char *folders = "";
    for (const char *const *use = ARGS("client_body", "proxy", "fastcgi", "uwsgi", "scgi"); *use;
         use++)
        folders = format("%s%s_temp_path %s;\n", folders, *use, temp_path(*use));
    const char *file =
        temp_text("nginx.conf", format("daemon off; master_process off; pid nginx.pid; events {}\n"
                                       "http {\naccess_log off;\n%s%s}\n",
                                       folders, snippet));
    process *nginx =
        process_start(ARGS("nginx", "-e", "stderr", "-p", temp_dir(), "-c", file), (blob){0});
    for (unsigned tries = 0; !file_exists(temp_path("nginx.pid")); wait_a_little(&tries, "nginx"))
        cr_assert(process_is_running(nginx), "%s", process_err(nginx).data);

    const char *url = format("https://localhost:%u", port);
    expect_field(parse_json(ask(url, "db").out), "/functions/0/total_samples", "22");
    for (size_t i = 0; i < 4; i++) {
        if (i == 2)
            daemon_stop(aggregators[0]);
        expect_field(parse_json(ask(url, "web-shop").out), "/functions/0/total_samples", "11");
    }
    daemon_stop(aggregators[1]);
    daemon_stop(aggregators[2]);
    daemon_stop(host);
}
