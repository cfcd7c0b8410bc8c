/* What makes a file that `profhub push` is given the same as one before. */
#include "support/brokers.h"
#include "support/store.h"
#include "support/store_edit.h"

#include <criterion/criterion.h>
#include <sys/stat.h>

static const char lex[] = "lex:80:8\n 1: 8\n 3: 72\n";

#define expect_push(daemon, outcome, ...)                                                          \
    expect_contains(cli_ok(daemon, "push", "app", __VA_ARGS__).out, outcome)

static uint64_t fragments_in(const test_daemon *daemon)
{
    return field_count(daemon_query(daemon, "app/hot?build=all"), "/selection/fragments");
}

Test(counting_once, a_file_is_the_same_under_any_name_date_or_host)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *first = temp_text("first", lex), *moved = temp_path("moved");
    expect_push(daemon, "1 pushed", first);
    run_ok(ARGS("touch", "-d", "yesterday", first));
    expect_push(daemon, "1 duplicate", first);
    run_ok(ARGS("mv", first, moved));
    expect_push(daemon, "1 duplicate", moved);
    run_ok(ARGS("cp", "-a", moved, first));
    expect_push(daemon, "1 duplicate", first);
    run_ok(ARGS("gzip", moved));
    expect_push(daemon, "1 duplicate", temp_path("moved.gz"));
    expect_contains(run_with_input(cli_args(daemon, ARGS("push", "app", "-")), blob_of(lex)).out,
                    "1 duplicate");
    expect_text(daemon_text(daemon, "app"), lex);
    /* Nothing of this host enters the key, and a change to it would count every file again. */
    expect_text(store_sql(daemon->database, "SELECT key FROM receipts"),
                "file-d079242f5d09abb3076f4af61cd1f36d-0\n");
    daemon_stop(daemon);
}

Test(counting_once, a_key_lasts_exactly_as_long_as_its_samples)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *file = temp_text("file", lex);
    expect_push(daemon, "1 pushed", file, "--time", "31d");
    daemon_stop(daemon);
    store_edit(daemon->database, "UPDATE receipts SET time = time - 400 * 86400");
    daemon_launch(daemon);
    daemon_configure(daemon, "history: {check_every: 5ms}\n");
    daemon_await_maintenance(daemon);
    expect_push(daemon, "1 duplicate", file, "--time", "744h");

    daemon_reload(daemon, "history: {check_every: 5ms, retention: 30d}\n");
    daemon_await_maintenance(daemon);
    daemon_reload(daemon, "history: {check_every: 5ms}\n");
    expect_push(daemon, "1 pushed", file, "--time", "31d");
    daemon_stop(daemon);
}

#if PROFHUB_FLEET
Test(counting_once, a_forwarder_keeps_the_keys_of_samples_that_live_on_elsewhere)
{
    brokers *broker = brokers_start(1, "");
    test_daemon *host = daemon_start(format("%shistory: {check_every: 5ms, retention: 2d}\n",
                                            fleet_settings(broker, "forward", "interval: 20ms")));
    test_daemon *aggregator = aggregator_start(broker, "");
    const char *file = temp_text("file", lex);
    expect_push(host, "1 pushed", file, "--time", "9d");
    daemon_await_fragments(aggregator, "app", 1);
    daemon_await_stat(host, "/removed_windows", 1);
    expect_push(host, "1 duplicate", file, "--time", "9d");
    daemon_stop(aggregator);
    daemon_stop(host);
}
#endif

Test(counting_once, labels_an_id_and_a_time_set_files_apart)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *file = temp_text("file", lex);
    static const char *const options[][2] = {
        {"--jobs", "1"},   {"--build", "2"},         {"--workload", "w"},      {"--id", "run-1"},
        {"--id", "run-2"}, {"--time", "2024-01-01"}, {"--time", "1704067201"}, {"--time", "3h"}};
    for (const char *const *outcome = ARGS("1 pushed", "1 duplicate"); *outcome; outcome++) {
        for (size_t i = 0; i < sizeof options / sizeof *options; i++)
            expect_push(daemon, *outcome, file, options[i][0], options[i][1]);
    }
    expect_push(daemon, "1 duplicate", file, "--time", "2024-01-01T01:00:00+01:00");
    expect_push(daemon, "1 pushed, 1 duplicate", file, temp_text("more", "f:1:1\n 1: 1\n"), "--id",
                "run-1");
    daemon_stop(daemon);
}

Test(counting_once, identical_files_of_one_command_each_count_once)
{
    enum { COPIES = 150 };
    test_daemon *daemon = daemon_start(NULL);
    const char *folder = temp_path("run"), *moved = temp_path("moved");
    cr_assert_eq(mkdir(folder, S_IRWXU), 0);
    for (int i = 0; i < COPIES; i++)
        temp_text(format("run/%d", i), lex);
    expect_push(daemon, "150 pushed", folder);
    expect_push(daemon, "150 pushed", folder, "--id", "nightly");
    run_ok(ARGS("mv", folder, moved));
    expect_push(daemon, "150 duplicates", moved, "--id", "nightly");
    expect_push(daemon, "1 pushed, 150 duplicates", moved, temp_text("another", lex));
    expect_count(fragments_in(daemon), 2 * COPIES + 1);
    daemon_stop(daemon);
}

Test(counting_once, again_counts_a_file_anew)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *file = temp_text("file", lex);
    expect_push(daemon, "1 pushed", file, "--again");
    expect_push(daemon, "1 duplicate", file);
    expect_push(daemon, "1 pushed", file, "--again");
    expect_push(daemon, "1 pushed", file, "--id", "a");
    expect_push(daemon, "1 pushed", file, "--id", "a", "--again");
    expect_count(fragments_in(daemon), 4);
    daemon_stop(daemon);
}

Test(counting_once, a_fragment_that_retention_would_remove_is_refused)
{
    test_daemon *daemon = daemon_start("history: {retention: 90d}\n");
    const char *file = temp_text("file", lex);
    run_result refused = cli(daemon, "push", "app", file, "--id", "a", "--time", "2020-01-01");
    cr_expect_neq(refused.status, 0);
    expect_contains(refused.err, "2020-01-01T00:00:00Z, is older than history.retention allows");
    expect_push(daemon, "1 pushed", file, "--id", "a", "--time", "89d");
    daemon_stop(daemon);
}

Test(counting_once, an_archive_is_pushed_like_the_directory_that_it_holds)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *folder = temp_path("run"), *archive = temp_path("run.tar.gz");
    const char *const *pack = ARGS("tar", "-czf", archive, "-C", temp_dir(), "run");
    cr_assert_eq(mkdir(folder, S_IRWXU), 0);
    temp_text("run/a", lex);
    temp_text("run/b", lex);
    temp_text("run/.hidden", "not a profile");
    run_ok(pack);
    expect_push(daemon, "2 pushed", archive);
    expect_push(daemon, "2 duplicates", folder);

    temp_text("run/c", "emit:1:1\n 1: 1\n");
    temp_text("run/notes", "not a profile\n");
    run_ok(pack);
    blob whole = file_read(archive);
    run_result cut =
        cli(daemon, "push", "app", temp_file("cut", blob_copy(whole.data, whole.size - 9)));
    expect_contains(cut.out, "0 pushed, 0 duplicates, 1 refused");
    run_result grown = run_with_input(cli_args(daemon, ARGS("push", "app", "-")), whole);
    expect_contains(grown.out, "1 pushed, 2 duplicates, 1 refused");
    expect_contains(grown.err, "(run/notes):1:");
    expect_count(fragments_in(daemon), 3);
    daemon_stop(daemon);
}

Test(counting_once, a_file_without_samples_gets_a_warning)
{
    test_daemon *daemon = daemon_start(NULL);
    for (const char *const *file = files_matching(corpus_path("field/empty-profile-no-warning/*"));
         *file; file++)
        expect_contains(cli_ok(daemon, "push", "app", *file).err, "has no samples");
    daemon_stop(daemon);
}
