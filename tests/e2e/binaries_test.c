/* binaries_test.c: uploading binaries, their limits, and how long they stay. */
#include "proto/binary_piece.h"
#include "support/binaries.h"
#include "support/sampled.h"
#include "support/store.h"
#include "support/store_edit.h"

#include <criterion/criterion.h>
#include <string.h>

#define ID "aa11223344556677"
#define OTHER_ID "bb11223344556677"
#define QUICK "history: {check_every: 5ms}\n"

static const char *push_binary(const test_daemon *daemon, const char *build, const char *binary)
{
    return cli_ok(daemon, "push-binary", "app", "--build", build, binary).out;
}

static http_reply send_piece(const test_daemon *daemon, blob content, const char *query, blob piece)
{
    const char *path =
        format("/v1/profiles/app/binaries/" ID "/pieces?sha256=%s&%s", sha256_of(content), query);
    return http_send(daemon->socket, (http_request){"POST", path, .body = piece});
}

static http_reply complete(const test_daemon *daemon, blob content)
{
    const char *path = format("/v1/profiles/app/binaries/" ID "?sha256=%s&name=app&code_size=%zu",
                              sha256_of(content), content.size);
    return http_send(daemon->socket, (http_request){"POST", .path = path});
}

static http_reply upload(const test_daemon *daemon, blob content)
{
    expect_count(send_piece(daemon, content, "number=0", content).status, 200);
    return complete(daemon, content);
}

static void expect_stored(const test_daemon *daemon, const char *binary)
{
    expect_text(stored_binaries(daemon), format("%s\n", sha256_of(file_read(binary))));
}

static void expect_no_pieces_soon(const test_daemon *daemon)
{
    daemon_await_maintenance(daemon);
    expect_count(daemon_stat(daemon, "/binaries_bytes"), 0);
    expect_text(store_sql(daemon->database, "SELECT count(*) FROM binary_pieces"), "0\n");
}

static void age_by_days(test_daemon *daemon, unsigned days)
{
    daemon_stop(daemon);
    store_edit(daemon->database, format("UPDATE binaries SET touched = touched - %1$u;"
                                        "UPDATE binary_builds SET time = time - %1$u",
                                        days * 86400));
    daemon_launch(daemon);
    daemon_await_maintenance(daemon);
}

static void finish(test_daemon *daemon)
{
    cli_ok(daemon, "verify");
    daemon_stop(daemon);
}

Test(binaries, one_without_a_build_id_fails_unless_its_source_map_is_asked_for)
{
    const char *binary = sampled_build("app", NULL);
    run_ok(ARGS("objcopy", "--remove-section=.note.gnu.build-id", binary));
    test_daemon *daemon = daemon_start(NULL);
    const char *const *push = cli_args(daemon, ARGS("push-binary", "app", "--build", "v1", binary));
    expect_failure(run(push), "link it with -Wl,--build-id");
    run_result mapped = run_ok(args_join(push, ARGS("--source", temp_dir())));
    expect_contains(mapped.err, "is not uploaded");
    expect_contains(mapped.out, "stored the source map");
    expect_text(stored_binaries(daemon), "");
    finish(daemon);
}

Test(binaries, one_is_uploaded_once_and_other_content_replaces_it)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *app = binary_build("app", ID);
    push_addresses(daemon, "app?build=1", app, ID);
    push_addresses(daemon, "app?build=2", app, ID);
    expect_contains(
        push_binary(daemon, "1", app),
        format("has stored %s with build id " ID ", which 2 fragments waited for", app));
    expect_stored(daemon, app);
    const char *rows = store_sql(daemon->database, "SELECT seq FROM sqlite_sequence");
    expect_contains(push_binary(daemon, "1", app), "already has");
    expect_text(store_sql(daemon->database, "SELECT seq FROM sqlite_sequence"), rows);

    /* The debug file starts within the second piece. */
    const char *debug = split_debug_file(app);
    const char *large = binary_padded(app, "large", PH_PIECE_BYTES);
    expect_contains(cli_ok(daemon, "push-binary", "app", large, "--debug-file", debug).out,
                    "has replaced");
    run_result both = run_ok(ARGS("cat", large, debug));
    expect_text(stored_binaries(daemon),
                format("%s\n", sha256_of((blob){both.out, both.out_size})));
    expect_count(daemon_stat(daemon, "/binaries"), 1);
    cr_expect_gt(daemon_stat(daemon, "/binaries_bytes"), PH_PIECE_BYTES);
    expect_contains(daemon_get(daemon, "/metrics").body.data, "\nprofhub_binaries 1\n");

    cli_ok(daemon, "backup", "-o", temp_path("copy.db"));
    expect_count(store_verify(temp_path("copy.db")).status, 0);
    expect_text(store_sql(temp_path("copy.db"), "SELECT sha256 FROM binaries"),
                stored_binaries(daemon));
    finish(daemon);
}

Test(binaries, the_manuals_curl_commands_end_a_wait_and_change_a_cached_answer)
{
    require_tool("curl");
    require_tool("llvm-profgen-22");
    test_daemon *daemon = daemon_start(NULL);
    const char *app = binary_build("app", ID);
    push_addresses(daemon, "app?build=1", app, ID);
    daemon_push(daemon, "app?build=1&method=timer", "f:1:1\n 1: 1\n");
    expect_contains(field_json(daemon_query(daemon, "app/hot"), "/warnings"), "push-binary");
    run_ok(ARGS("mv", split_debug_file(app), temp_path("app.debug")));
    const char *commands =
        run_ok(ARGS("sed", "-n", "/^id=/,/code_size=/p", source_path("docs/reference/http.md")))
            .out;
    run_result sent =
        run_ok(ARGS("env", "-C", temp_dir(), format("PROFHUB_SOCKET=%s", daemon->socket), "sh",
                    "-ec", commands));
    expect_contains(sent.out, "\"waiting_fragments\":1");
    expect_contains(field_json(daemon_query(daemon, "app/hot?top=5"), "/functions"), "main");
    finish(daemon);
}

Test(binaries, source_is_needed_only_if_it_is_named)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *app = binary_build("app", ID);
    run_ok(ARGS("rm", temp_path("tiny.c")));
    expect_contains(cli_ok(daemon, "push-binary", "app", app).err, "no source map is stored");
    expect_stored(daemon, app);
    expect_failure(cli(daemon, "push-binary", "app", app, "--source", temp_dir()), "--source");
    finish(daemon);
}

Test(binaries, a_wrong_upload_is_refused_and_leaves_the_stored_binary)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *app = binary_build("app", ID);
    const char *other = binary_build("other/app", OTHER_ID);
    push_addresses(daemon, "app?build=1", app, ID);
    run_result refused = cli(daemon, "push-binary", "app", "--build", "1", other);
    expect_failure(refused, ID);
    expect_contains(refused.err, OTHER_ID);
    expect_count(daemon_stat(daemon, "/binaries_bytes"), 0);

    blob whole = file_read(app);
    expect_field(upload(daemon, whole).json, "/waiting_fragments", "1");
    uint64_t bytes = daemon_stat(daemon, "/binaries_bytes");
    blob cut = {whole.data, whole.size - 100};
    expect_error(upload(daemon, cut), 400, "bad_fragment", "truncated");
    expect_error(upload(daemon, file_read(other)), 400, "bad_fragment", OTHER_ID);
    expect_error(upload(daemon, blob_of("no ELF file")), 400, "bad_fragment", "ELF");
    send_piece(daemon, cut, "number=0", (blob){whole.data + 1, cut.size});
    expect_error(complete(daemon, cut), 400, "digest_mismatch", "sha256");

    expect_error(send_piece(daemon, cut, "number=0&zstd=1", cut), 400, "bad_fragment", "Zstandard");
    expect_error(send_piece(daemon, cut, "number=0", blob_of("")), 400, "bad_fragment", "1 to");
    blob too_long = {keep_new(PH_PIECE_BYTES + 1), PH_PIECE_BYTES + 1};
    expect_error(send_piece(daemon, cut, "number=0", too_long), 400, "bad_fragment", "1 to");
    expect_stored(daemon, app);
    expect_count(daemon_stat(daemon, "/binaries_bytes"), bytes);
    finish(daemon);
}

Test(binaries, an_interrupted_upload_has_no_effect_and_can_go_on_or_expires)
{
    test_daemon *daemon = daemon_start(QUICK);
    blob large = file_read(binary_padded(binary_build("app", ID), "large", PH_PIECE_BYTES));
    blob first = {large.data, PH_PIECE_BYTES};
    blob second = {large.data + first.size, large.size - first.size};
    send_piece(daemon, large, "number=1", second);
    expect_error(complete(daemon, large), 409, "missing_piece", "piece 0 ");
    expect_count(daemon_stat(daemon, "/binaries"), 0);
    age_by_days(daemon, 2);
    expect_no_pieces_soon(daemon);

    send_piece(daemon, large, "number=1", second);
    daemon_kill(daemon);
    daemon_launch(daemon);
    send_piece(daemon, large, "number=0", first);
    expect_field(complete(daemon, large).json, "/duplicate", "false");
    finish(daemon);
}

Test(binaries, each_limit_refuses_by_name)
{
    test_daemon *daemon = daemon_start("limits: {binary: 100KiB, binaries: 60KiB}\n");
    const char *app = binary_build("app", ID);
    expect_failure(cli(daemon, "push-binary", "app", binary_padded(app, "a", 100 << 10)),
                   "limits.binary,");
    expect_error(send_piece(daemon, blob_of("x"), "number=1", blob_of("x")), 413, "too_large",
                 "limits.binary,");
    const char *fitting = binary_padded(app, "b", 40 << 10);
    push_binary(daemon, "1", fitting);
    expect_failure(cli(daemon, "push-binary", "second", fitting), "limits.binaries,");
    expect_contains(push_binary(daemon, "1", fitting), "already has");
    expect_count(daemon_stat(daemon, "/binaries_limit_bytes"), 60 << 10);
    expect_count(daemon_stat(daemon, "/binary_limit_bytes"), 100 << 10);
    finish(daemon);
}

Test(binaries, an_upload_that_does_not_fit_gives_its_space_back)
{
    test_daemon *daemon = daemon_start("limits: {binaries: 4200KiB}\n" QUICK);
    const char *large = binary_padded(binary_build("app", ID), "large", 4400 << 10);
    expect_failure(cli(daemon, "push-binary", "app", large), "limits.binaries,");
    expect_no_pieces_soon(daemon);
    finish(daemon);
}

Test(binaries, one_goes_with_the_last_build_that_names_or_uses_it)
{
    test_daemon *daemon = daemon_start(QUICK);
    const char *app = binary_build("app", ID);
    daemon_push(daemon, "app?build=names", "f:1:1\n 1: 1\n");
    push_binary(daemon, "names", app);
    push_binary(daemon, "first", app);
    push_addresses(daemon, "app?build=first", app, ID);
    push_addresses(daemon, "app?build=uses&time=2020-01-01", app, ID);
    age_by_days(daemon, 31);
    cli_ok(daemon, "drop", "app", "--build", "first", "--yes");
    cli_ok(daemon, "drop", "app", "--build", "names", "--yes");
    daemon_await_maintenance(daemon);
    expect_stored(daemon, app);
    daemon_configure(daemon, "history: {check_every: 5ms, retention: 30d}\n");
    cli_ok(daemon, "expire", "--until", "2020-02-01", "--yes");
    expect_no_pieces_soon(daemon);

    daemon_push(daemon, "app?build=names", "f:1:1\n 1: 1\n");
    push_binary(daemon, "names", app);
    push_addresses(daemon, "app?build=uses", app, ID);
    cli_ok(daemon, "drop", "app", "--build", "uses", "--yes");
    expect_stored(daemon, app);
    cli_ok(daemon, "drop", "app", "--build", "names", "--yes");
    expect_no_pieces_soon(daemon);
    finish(daemon);
}

Test(binaries, drop_removes_one_that_has_no_samples)
{
    test_daemon *daemon = daemon_start(QUICK);
    const char *app = binary_build("app", ID);
    push_binary(daemon, "v1", app);
    expect_contains(cli(daemon, "drop", "app", "--build", "all").out, "would drop");
    expect_stored(daemon, app);
    cli_ok(daemon, "drop", "app", "--build", "all", "--yes");
    expect_no_pieces_soon(daemon);

    daemon_push(daemon, "app?build=v10", "f:1:1\n 1: 1\n");
    push_binary(daemon, "v1", app);
    push_binary(daemon, "v2", app);
    cli_ok(daemon, "drop", "app", "--build", "v2", "--yes");
    expect_count(cli(daemon, "drop", "app", "--build", "v1", "--since", "1h", "--yes").status, 1);
    expect_stored(daemon, app);
    cli_ok(daemon, "drop", "app", "--build", "v1", "--yes");
    expect_no_pieces_soon(daemon);

    push_binary(daemon, "v1", app);
    expect_contains(cli_ok(daemon, "drop", "app", "--build", "all", "--yes").out, "1 window");
    expect_no_pieces_soon(daemon);
    finish(daemon);
}

Test(binaries, one_outlasts_a_retraction_by_30_days)
{
    test_daemon *daemon = daemon_start(QUICK);
    const char *app = binary_build("app", ID);
    push_binary(daemon, "without_samples", app);
    const char *id = field_text(push_addresses(daemon, "app?build=1", app, ID), "/id");
    age_by_days(daemon, 31);
    cli_ok(daemon, "retract", "app", "--fragment", id, "--yes");
    age_by_days(daemon, 29);
    expect_stored(daemon, app);
    age_by_days(daemon, 2);
    expect_no_pieces_soon(daemon);
    finish(daemon);
}

Test(binaries, pushing_again_repairs_damage)
{
    test_daemon *daemon = daemon_start(QUICK);
    const char *app = binary_build("app", ID);
    push_binary(daemon, "1", app);
    static const char *const changes[] = {"UPDATE binary_pieces SET content = content || 'x'",
                                          "DELETE FROM binary_pieces",
                                          "UPDATE binaries SET code_size = 5"};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        store_sql(daemon->database, changes[i]);
        expect_contains(cli(daemon, "verify").out, i < 2 ? "build id " ID
                                                           " is damaged; run 'profhub push-binary'"
                                                         : "binaries");
        expect_contains(push_binary(daemon, "1", app), "has stored");
        daemon_await_maintenance(daemon);
        cli_ok(daemon, "verify");
    }
    daemon_stop(daemon);
}
