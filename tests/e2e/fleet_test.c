/* fleet_test.c: forwarders and aggregators around a real broker, with nothing going wrong. */
#include "support/bodies.h"
#include "support/brokers.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static const char small[] = "main:10:1\n 1: 10\n";

static void push_to_both(const test_daemon *one, const test_daemon *other, const char *target,
                         blob fragment)
{
    daemon_push_blob(one, target, fragment);
    daemon_push_blob(other, target, fragment);
}

static void expect_same_answer(const test_daemon *found, const test_daemon *wanted,
                               const char *query)
{
    expect_same(daemon_fetch(found, query), daemon_fetch(wanted, query));
}

Test(fleet, an_aggregator_ends_with_what_one_daemon_would_hold)
{
    enum { FRAGMENTS = 24 };
    brokers *nats = brokers_start(1, "");
    test_daemon *single = daemon_start(NULL);
    test_daemon *hosts[] = {forwarder_start(nats, ""), forwarder_start(nats, "interval: 1h")};
    random_source random = {9};
    for (size_t i = 0; i < FRAGMENTS * RANDOM_KINDS; i++) {
        char *text = keep_with(
            random_profile(&random, (random_kind)(i % RANDOM_KINDS), RANDOM_CONFLICTING), free);
        const char *target =
            format("app?build=%zu&workload=w%d&time=2025-03-01T0%d:00Z&weight=%d", i % RANDOM_KINDS,
                   (int)random_below(&random, 2), (int)random_below(&random, 2),
                   1 + (int)random_below(&random, 2));
        push_to_both(hosts[random_below(&random, 2)], single, target, blob_of(text));
    }
    daemon_stop(hosts[1]);

    test_daemon *aggregator = aggregator_start(nats, "");
    daemon_await_fragments(aggregator, "app", FRAGMENTS * RANDOM_KINDS);
    for (size_t build = 0; build < RANDOM_KINDS; build++) {
        for (const char *const *more = ARGS("", "&workload=w1", "&since=2025-03-01T01:00Z"); *more;
             more++)
            expect_same_answer(aggregator, single, format("app/export?build=%zu%s", build, *more));
    }
    cr_expect_lt(daemon_stat(aggregator, "/fleet_deltas"), FRAGMENTS * RANDOM_KINDS);
    daemon_await_stat(hosts[0], "/outbox_bytes", 0);
    expect_contains(cli_ok(hosts[0], "stats").out, "Outbox");
    expect_contains(daemon_get(hosts[0], "/metrics").body.data, "\nprofhub_outbox_deltas 0\n");
    for (unsigned tries = 0;
         !strstr(daemon_get(aggregator, "/metrics").body.data, "\nprofhub_fleet_lag_seconds 0\n");)
        wait_a_little(&tries, "no lag");
    daemon_stop(aggregator);
    daemon_stop(hosts[0]);
    daemon_stop(single);
}

Test(fleet, flags_hashed_names_and_empty_fragments_travel)
{
    brokers *nats = brokers_start(1, "");
    test_daemon *single = daemon_start(NULL);
    test_daemon *host = forwarder_start(nats, "interval: 1h");
    push_to_both(host, single, "app",
                 body_extbinary("main:5:1\n 1: 5 hashed:5\n", PH_PARTIAL, PH_WRITE_MD5));
    push_to_both(host, single, "app", body_extbinary(small, PH_FS_DISCRIMINATORS, 0));
    push_to_both(host, single, "app", daemon_fetch(single, "none/export?allow_empty=1"));
    push_to_both(host, single, "app", body_extbinary(small, PH_UNIQUE_HASHES, 0));
    daemon_stop(host);
    test_daemon *aggregator = aggregator_start(nats, "");
    daemon_await_fragments(aggregator, "app", 4);
    expect_same_answer(aggregator, single, "app/export");
    daemon_stop(aggregator);
    daemon_stop(single);
}

Test(fleet, each_aggregator_holds_only_its_own_profiles)
{
    const char *odd = "web.* >%41 \xc3\xa9";
    brokers *nats = brokers_start(1, "");
    test_daemon *host = forwarder_start(nats, "name: 'host 1.%s'");
    test_daemon *web = aggregator_start(nats, "name: 'a.b %d', profiles: ['web*']");
    for (const char *const *name = ARGS("db", "web", url_escape(odd), "mail"); *name; name++)
        daemon_push(host, *name, small);
    daemon_await_stat(web, "/fleet_skipped", 2);
    daemon_await_fragments(web, odd, 1);

    test_daemon *rest = aggregator_start(nats, "name: rest, profiles: [db, mail]");
    daemon_await_stat(rest, "/fleet_deltas", 2);
    daemon_await_stat(rest, "/fleet_skipped", 2);
    expect_error(daemon_get(rest, "/v1/profiles/web"), 404, "unknown_profile", "are: db, mail");
    expect_error(daemon_get(web, "/v1/profiles/db"), 404, "unknown_profile", "are: web, web.*");

    daemon_configure(rest, fleet_settings(nats, "aggregate", "name: rest"));
    daemon_await_fragments(rest, "web", 1);
    expect_text(daemon_text(rest, "db"), small);
    daemon_stop(rest);
    daemon_stop(web);
    daemon_stop(host);
}

Test(fleet, a_full_stream_refuses_until_its_deltas_are_read)
{
    enum { FRAGMENTS = 6 };
    brokers *nats = brokers_start(1, "");
    test_daemon *host = forwarder_start(nats, "stream_size: 64KiB");
    blob large = body_of_functions(5000);
    for (size_t i = 0; i < FRAGMENTS; i++)
        daemon_push_blob(host, format("app?workload=%zu", i), large);
    daemon_await_log(host, "maximum bytes exceeded");
    cr_expect_eq(brokers_stream(nats)->Config->Discard, js_DiscardNew);

    test_daemon *owner = aggregator_start(nats, "name: owner");
    daemon_await_fragments(owner, "app", FRAGMENTS);
    expect_same_answer(owner, host, "app/export");
    daemon_stop(owner);
    daemon_stop(host);
}

Test(fleet, a_stream_that_discards_is_not_used)
{
    brokers *nats = brokers_start(1, "");
    jsStreamConfig lossy;
    jsStreamConfig_Init(&lossy);
    lossy.Name = "PROFHUB";
    lossy.MaxMsgs = 10;
    cr_assert_eq(js_AddStream(NULL, brokers_client(nats), &lossy, NULL, NULL), NATS_OK);
    test_daemon *host = forwarder_start(nats, "");
    daemon_await_log(host, "could discard unread deltas");
    expect_contains(cli_ok(host, "stats").out, "could discard unread deltas");
    daemon_stop(host);
}

Test(fleet, the_backup_of_a_forwarder_is_sound)
{
    brokers *nats = brokers_start(1, "");
    test_daemon *host = forwarder_start(nats, "interval: 1h");
    daemon_push(host, "app", small);
    daemon_restart(host);
    daemon_push(host, "app", small);
    cli_ok(host, "backup", "-o", temp_path("backup"));
    run_ok(ARGS(program_path("profhubd"), "--verify", "--db", temp_path("backup")));
    daemon_stop(host);
    test_daemon *aggregator = aggregator_start(nats, "");
    daemon_await_fragments(aggregator, "app", 2);
    expect_text(daemon_text(aggregator, "app"), "main:20:2\n 1: 20\n");
    daemon_stop(aggregator);
}

Test(fleet, resend_needs_the_admin_right)
{
    brokers *nats = brokers_start(1, "");
    const char *token = temp_text("token", "0123456789abcdef");
    const char *address = format("127.0.0.1:%u", reserve_port());
    test_daemon *host = daemon_start(
        format("tcp: {listen: '%s', tokens: [{file: token, rights: [push, query]}]}\n%s", address,
               fleet_settings(nats, "forward", "")));
    run_result refused = run(ARGS(program_path("profhub"), "--url", format("http://%s", address),
                                  "--token-file", token, "resend"));
    cr_expect_neq(refused.status, 0);
    expect_contains(refused.err, "admin right");
    daemon_stop(host);
}

Test(fleet, sent_deltas_are_kept_for_the_stated_time)
{
    brokers *nats = brokers_start(1, "");
    const char *often = "history: {check_every: 10ms}\n";
    test_daemon *host =
        daemon_start(format("%s%s", often, fleet_settings(nats, "forward", "interval: 10ms")));
    daemon_push(host, "app", small);
    daemon_await_stat(host, "/outbox_deltas", 0);
    daemon_await_maintenance(host);
    expect_text(cli_ok(host, "resend", "--since", "2999-01-01").out,
                "0 deltas will be sent again.\n");
    expect_text(cli_ok(host, "resend").out, "1 delta will be sent again.\n");
    daemon_await_stat(host, "/outbox_deltas", 0);
    expect_count(brokers_stream(nats)->State.Msgs, 2);

    daemon_reload(host, format("%s%s", often,
                               fleet_settings(nats, "forward", "interval: 10ms, keep_sent: 0s")));
    sleep_ms(1100);
    daemon_await_maintenance(host);
    expect_text(cli_ok(host, "resend").out, "0 deltas will be sent again.\n");
    daemon_configure(host, NULL);
    expect_contains(cli(host, "resend").err, "fleet.role is none");
    daemon_stop(host);
}

static void expect_delivery(const brokers *nats, const char *wrong, const char *complaint,
                            const char *right)
{
    test_daemon *host = forwarder_start(nats, wrong);
    daemon_push(host, "app", small);
    daemon_await_log(host, complaint);
    expect_count(daemon_stat(host, "/outbox_deltas"), 1);
    daemon_configure(host, fleet_settings(nats, "forward", format("interval: 10ms, %s", right)));
    test_daemon *aggregator = aggregator_start(nats, right);
    daemon_await_fragments(aggregator, "app", 1);
    cr_expect_null(strstr(process_err(host->process).data, "sesame"));
    daemon_stop(aggregator);
    daemon_stop(host);
}

Test(fleet, gives_a_password)
{
    temp_text("secret", "\xef\xbb\xbfsesame \r\n");
    expect_delivery(brokers_start(1, "authorization {user: ph, password: sesame}"),
                    "user: other, password_file: secret", "Authorization Violation",
                    "user: ph, password_file: secret");
}

Test(fleet, gives_a_token)
{
    temp_text("secret", "sesame\n");
    expect_delivery(brokers_start(1, "authorization {token: sesame}"), "",
                    "Authorization Violation", "token_file: secret");
}

Test(fleet, gives_a_creds_file_whatever_its_line_ends)
{
    const char *creds = source_path("tests/e2e/operator/user.creds");
    temp_text("crlf", run_ok(ARGS("sed", "s/$/ \r/", creds)).out);
    temp_text("other", "sesame\n");
    expect_delivery(brokers_start(1, file_read(source_path("tests/e2e/operator/broker.conf")).data),
                    "credentials_file: other", "fleet.credentials_file: it has no JWT",
                    "credentials_file: crlf");
}

static void make_certificate(const char *name)
{
    require_tool("openssl");
    run_ok(ARGS("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                "-nodes", "-subj", format("/CN=%s", name), "-addext",
                format("subjectAltName=DNS:%s", name), "-keyout", temp_path(format("%s.key", name)),
                "-out", temp_path(format("%s.pem", name))));
}

static brokers *start_with_tls(const char *name)
{
    /* As a connection closes, nats.c 3.4's reader has OpenSSL write an alert, without a lock. */
    const char *known = temp_text("races", "race:libssl.so\nrace:libcrypto.so\n");
    setenv("TSAN_OPTIONS", format("suppressions=%s", known), 1);
    make_certificate(name);
    make_certificate("client");
    const char *stem = temp_path(name);
    return brokers_start(
        1, format("tls {cert_file: '%s.pem', key_file: '%s.key', ca_file: '%s', verify: true}",
                  stem, stem, temp_path("client.pem")));
}

Test(fleet, checks_who_signed_the_brokers_certificate)
{
    expect_delivery(start_with_tls("localhost"), "certificate: client.pem, key: client.key",
                    "SSL handshake", "ca: localhost.pem, certificate: client.pem, key: client.key");
}

Test(fleet, checks_the_name_in_the_brokers_certificate)
{
    test_daemon *host = forwarder_start(
        start_with_tls("elsewhere"), "ca: elsewhere.pem, certificate: client.pem, key: client.key");
    daemon_await_log(host, "mismatch");
    expect_count(daemon_stat(host, "/fleet_connected"), 0);
    daemon_stop(host);
}

Test(fleet, a_tls_url_never_falls_back_to_plain_text)
{
    brokers *nats = brokers_start(1, "");
    nats->urls[0] = format("TLS%s", strchr(nats->urls[0], ':'));
    test_daemon *host = forwarder_start(nats, "");
    daemon_await_log(host, "Secure Connection not available");
    daemon_stop(host);
}

Test(fleet, a_tls_url_trusts_what_the_system_trusts)
{
    brokers *nats = start_with_tls("localhost");
    nats->urls[0] = format("tls%s", strchr(nats->urls[0], ':'));
    setenv("SSL_CERT_FILE", temp_path("localhost.pem"), 1);
    expect_delivery(nats, "", "cannot connect", "certificate: client.pem, key: client.key");
}

Test(fleet, bad_settings_are_refused_with_their_cause)
{
    const char *cases[][2] = {{"role: relay", ":1: fleet.role must be none, forward or aggregate"},
                              {"role: Forward", "needs fleet.servers"},
                              {"servers: ['http://a']", "nats://HOST:PORT"},
                              {"stream: a.b", "letters, digits"},
                              {"profiles: []", "needs a pattern"},
                              {"role: forward, servers: a, user: b", "go together"},
                              {"role: forward, servers: a, ca: absent", "cannot read fleet.ca"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *file = temp_text("settings", format("fleet: {%s}\n", cases[i][0]));
        run_result checked =
            run(ARGS(program_path("profhubd"), "--config", file, "--check-config"));
        expect_count(checked.status, 1);
        expect_contains(checked.err, cases[i][1]);
    }
}
