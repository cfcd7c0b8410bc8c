/* Each fragment is listed with its sender, and can be taken back without a trace. */
#include "support/bodies.h"
#include "support/daemon.h"
#include "support/store.h"
#include "support/store_edit.h"

#include <criterion/criterion.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

static const char good[] = "f:100:10\n 1: 60\n 2: 40 g:40\n";
static const char junk[] = "f:18446744073709551615:1\n 1: 18446744073709551615\njunk:9:1\n 1: 9\n";

#define NOON "&time=2025-03-01T12:00:00Z"

static const char *push(const test_daemon *daemon, const char *target, const char *text)
{
    return field_text(daemon_push(daemon, target, text), "/id");
}

static http_reply retract(const test_daemon *daemon, const char *parameters)
{
    const char *path = format("/v1/profiles/app/retract?%s", parameters);
    return http_send(daemon->socket, (http_request){.method = "POST", .path = path});
}

static uint64_t listed(const test_daemon *daemon, const char *parameters)
{
    return field_count(daemon_query(daemon, format("app/fragments?%s", parameters)), "/total");
}

/* What a user can see of the profile, but for the times of pushes. */
static const char *answers(const test_daemon *daemon)
{
    json_object *list = daemon_query(daemon, "app");
    return format("%s %zu %s %s", field_json(list, "/default_build"), field_length(list, "/builds"),
                  field_json(daemon_query(daemon, "app/hot?build=all"), "/selection"),
                  daemon_text(daemon, "app?build=all"));
}

Test(retract, leaves_the_answers_of_never_having_pushed)
{
    test_daemon *daemon = daemon_start(NULL);
    push(daemon, "app?build=v1&sender=good" NOON, good);
    push(daemon, "app?build=v1&sender=good" NOON, good);
    const char *before = answers(daemon);
    const char *beside = push(daemon, "app?build=v1&sender=bad" NOON, junk);
    const char *apart = push(daemon, "app?build=v2&workload=w&method=timer&sender=bad", junk);
    cli_ok(daemon, "pin", "app", "v2");
    expect_contains(answers(daemon), "junk");

    run_result preview = cli(daemon, "retract", "app", "--fragment", beside, apart, beside);
    expect_count(preview.status, 1);
    expect_contains(preview.out, "This would retract 2 fragments");
    expect_contains(preview.out, "removes the pin");
    expect_contains(preview.out, "Snapshots");
    expect_count(listed(daemon, ""), 4);

    cli_ok(daemon, "retract", "app", "--fragment", beside, apart, "--yes");
    expect_text(answers(daemon), before);
    daemon_restart(daemon);
    expect_text(answers(daemon), before);
    cli_ok(daemon, "verify");
    daemon_stop(daemon);
}

Test(retract, takes_back_a_symbol_list_and_the_kind_of_a_build)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push_blob(daemon, "app", daemon_fetch(daemon, "app/export?allow_empty"));
    push(daemon, "app?sender=bad", "[main:1 @ f]:5:1\n 1: 5\n");
    cli_ok(daemon, "retract", "app", "--sender", "bad", "--yes");
    daemon_push_blob(daemon, "app", body_with_symbol(good, "kept"));
    blob before = daemon_fetch(daemon, "app/export?symbol_list");

    daemon_push_blob(daemon, "app?sender=bad", body_with_symbol(good, "retracted"));
    cr_expect_gt(daemon_fetch(daemon, "app/export?symbol_list").size, before.size);
    cli_ok(daemon, "retract", "app", "--sender", "bad", "--yes");
    expect_same(daemon_fetch(daemon, "app/export?symbol_list"), before);
    daemon_stop(daemon);
}

Test(retract, takes_a_senders_fragments_within_the_selection)
{
    test_daemon *daemon = daemon_start("history: {check_every: 5ms}\n");
    push(daemon, "app?sender=good" NOON, good);
    const char *before = answers(daemon);
    push(daemon, "app?sender=bad" NOON, junk);
    push(daemon, "app?sender=bad&time=2025-03-01T15:00:00Z", junk);
    daemon_await_maintenance(daemon); /* which rolls the hours up */
    expect_field(retract(daemon, "sender=bad&since=2025-03-01T14:00:00Z&yes").json, "/total", "1");
    expect_count(listed(daemon, "sender=bad"), 1);
    expect_field(retract(daemon, "sender=bad&yes").json, "/fragments_left", "1");
    expect_text(answers(daemon), before);
    daemon_stop(daemon);
}

Test(retract, does_all_or_nothing)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *id = push(daemon, "app?sender=a", good);
    expect_error(retract(daemon, format("fragment=%s&fragment=00000000000000ab&yes", id)), 404,
                 "unknown_fragment", "no fragment 00000000000000ab");
    expect_error(retract(daemon, "sender=b&yes"), 404, "unknown_fragment", "the sender 'b'");
    expect_error(retract(daemon, "fragment=12&yes"), 400, "bad_parameter", "16 hexadecimal");
    expect_error(retract(daemon, "yes"), 400, "bad_parameter", "either --fragment");
    expect_error(retract(daemon, format("fragment=%s&sender=a&yes", id)), 400, "bad_parameter",
                 "either --fragment");
    daemon_push(daemon, "other", good);
    expect_count(cli(daemon, "retract", "other", "--fragment", id, "--yes").status, 1);
    expect_count(listed(daemon, ""), 1);
    daemon_stop(daemon);
}

Test(retract, forgets_the_key_of_that_fragment_alone)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *const *keys[] = {ARGS("Idempotency-Key: a"), ARGS("Idempotency-Key: b")};
    const char *id = field_text(daemon_try_push(daemon, "app", blob_of(good), keys[0]).json, "/id");
    daemon_try_push(daemon, "app", blob_of(good), keys[1]);
    expect_text(field_text(daemon_try_push(daemon, "app", blob_of(good), keys[0]).json, "/id"), id);
    cli_ok(daemon, "retract", "app", "--fragment", id, "--yes");
    expect_field(daemon_try_push(daemon, "app", blob_of(good), keys[0]).json, "/duplicate",
                 "false");
    expect_field(daemon_try_push(daemon, "app", blob_of(good), keys[1]).json, "/duplicate", "true");
    daemon_stop(daemon);
}

/* Runs the command with which a message ends. */
static void follow_advice(const test_daemon *daemon, const char *message, const char *start)
{
    const char *command = strstr(message, start);
    cr_assert(command, "%s", message);
    run_ok(ARGS("sh", "-c",
                format("%s --socket %s %s", program_path("profhub"), daemon->socket,
                       command + strlen("profhub "))));
}

Test(retract, names_the_drop_for_a_fragment_beyond_the_horizon)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *old = push(daemon, "app?build=it's%20old&sender=a&name=old.prof" NOON, junk);
    push(daemon, "app?sender=a", good);
    daemon_stop(daemon);
    store_edit(daemon->database, "UPDATE fragments SET received = received - 8 * 86400"
                                 " WHERE name = 'old.prof'");
    daemon_launch(daemon);
    expect_field(daemon_query(daemon, "app/fragments"), "/fragments/1/retractable", "false");
    http_reply refused = retract(daemon, "sender=a&yes");
    expect_error(refused, 409, "too_old", format("fragment %s (file 'old.prof', sender 'a')", old));
    expect_count(listed(daemon, ""), 2);
    follow_advice(daemon, field_text(refused.json, "/error/message"), "profhub drop ");
    expect_text(daemon_text(daemon, "app?build=all"), good);
    daemon_stop(daemon);
}

Test(retract, mends_a_window_with_a_damaged_delta_at_any_age)
{
    test_daemon *daemon = daemon_start("history: {check_every: 5ms}\n");
    push(daemon, "app?name=sound" NOON, good);
    push(daemon, "app?name=damaged" NOON, junk);
    const char *third = push(daemon, "app?name=third" NOON, good);
    daemon_stop(daemon);
    store_edit(daemon->database,
               "UPDATE fragments SET received = received - 8 * 86400 WHERE name = 'damaged'");
    store_sql(daemon->database, "UPDATE journal SET checksum = checksum + 1 WHERE seq ="
                                " (SELECT seq FROM fragments WHERE name = 'damaged')");
    daemon_launch(daemon);
    /* This has the window's deltas read again, even if they were folded. */
    cli_ok(daemon, "retract", "app", "--fragment", third, "--yes");
    cr_assert_eq(daemon_get(daemon, "/v1/profiles/app/export").status, 500);
    daemon_await_log(daemon, "profhub retract ");
    daemon_await_maintenance(daemon); /* which must not seal the window */
    follow_advice(daemon,
                  field_text(daemon_get(daemon, "/v1/profiles/app/export").json, "/error/message"),
                  "profhub retract ");
    expect_text(daemon_text(daemon, "app"), good);
    daemon_stop(daemon);
}

Test(retract, lists_fragments_and_says_what_it_leaves_out)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *id = push(
        daemon, "app?sender=a&name=x&build=v1&method=timer&observations=7&weight=3" NOON, junk);
    for (int i = 0; i < 50; i++)
        push(daemon, "app", good);
    json_object *row = daemon_query(daemon, "app/fragments?largest&top=1");
    expect_text(field_text(row, "/fragments/0/id"), id);
    expect_field(row, "/fragments/0/time", "'2025-03-01T12:00:00Z'");
    expect_field(row, "/fragments/0/observations", "7");
    expect_field(row, "/fragments/0/weight", "3");
    expect_field(daemon_query(daemon, "app/fragments"), "/fragments/19/sender", "null");
    expect_contains(cli_ok(daemon, "fragments", "app").out, "cut at 20 of 51 fragments");
    expect_contains(cli_ok(daemon, "fragments", "app", "--sender", "a").out, id);
    daemon_stop(daemon);
}

Test(retract, counts_the_fragments_of_format_1_without_listing_them)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_stop(daemon);
    file_write(daemon->database, file_read(store_of_format_1("old")));
    daemon_launch(daemon);
    json_object *profiles = daemon_get(daemon, "/v1/profiles").json;
    const char *name = field_text(profiles, "/profiles/0/name");
    json_object *list = daemon_query(daemon, format("%s/fragments", name));
    expect_field(list, "/fragments", "[]");
    expect_count(field_count(list, "/unlisted"), field_count(profiles, "/profiles/0/fragments"));
    expect_contains(cli_ok(daemon, "fragments", name).out, "Not listed: ");
    daemon_stop(daemon);
}

static const char *names_listed(const test_daemon *daemon, const char *sender)
{
    return cli_ok(daemon, "fragments", "app", "--sender", sender).out;
}

Test(retract, push_tells_the_sender_and_name_of_each_file)
{
    test_daemon *daemon = daemon_start(NULL);
    cr_assert_eq(mkdir(temp_path("in"), 0700), 0);
    const char *long_name = format("in/%0250d", 7);
    for (const char *const *name = ARGS("in/a&b c", "in/bundled\t", long_name); *name; name++)
        temp_text(*name, good);
    cli_ok(daemon, "push", "app", temp_path("in"));
    struct utsname host;
    cr_assert_eq(uname(&host), 0);
    for (const char *const *name = ARGS("in/a&b c", "in/bundled\\x09", " ...000"); *name; name++)
        expect_contains(names_listed(daemon, host.nodename), *name);

    const char *archive = temp_path("all.tar");
    run_ok(ARGS("tar", "-C", temp_dir(), "-cf", archive, "in/a&b c"));
    expect_contains(cli_ok(daemon, "push", "app", archive, "--sender", "web 2").out, "1 duplicate");
    cli_ok(daemon, "push", "app", archive, "--sender", "web 2", "--again");
    expect_contains(names_listed(daemon, "web 2"), "all.tar(in/a&b c)");

    expect_count(cli(daemon, "push", "app", archive, "--sender", "").status, 2);
    expect_error(daemon_try_push(daemon, "app?name=a%0Ab", blob_of(good), NULL), 400,
                 "bad_parameter", "name must be");
    expect_error(daemon_try_push(daemon, format("app?sender=%0256d", 0), blob_of(good), NULL), 400,
                 "bad_parameter", "sender must be");
    daemon_stop(daemon);
}

Test(retract, refusals_name_the_file_and_the_sender)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *alone = temp_text("alone", "f:1:1\n 1: x\n");
    const char *bundled = temp_text("bundled", "f:1:1\n 1: y\n");
    run_result pushed =
        cli(daemon, "push", "app", alone, temp_text("good", good), bundled, "--sender", "web3");
    expect_contains(pushed.err, "(sender 'web3')");
    for (const char *const *path = ARGS(alone, bundled); *path; path++) {
        const char *source = format("(file '%s', sender 'web3')", *path);
        expect_contains(pushed.err, *path);
        expect_contains(cli_ok(daemon, "stats").out, source);
        expect_contains(process_err(daemon->process).data, source);
    }
    daemon_stop(daemon);
}
