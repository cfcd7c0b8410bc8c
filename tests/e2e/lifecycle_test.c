/* Starting and stopping, and the files that the daemon must leave alone. */
#include "support/bodies.h"
#include "support/daemon.h"
#include "support/uploads.h"

#include <criterion/criterion.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char lex[] = "lex:80:8\n 1: 8\n 3: 72\n";

static void expect_start_refused(const char *socket, const char *database, const char *cause)
{
    run_result result = run(ARGS(program_path("profhubd"), "--socket", socket, "--db", database));
    expect_count(result.status, 1);
    expect_contains(result.err, cause);
}

static void check_defaults(const char *socket, const char *database)
{
    test_daemon daemon = {.socket = socket, .argv = ARGS(program_path("profhubd"))};
    /* The client runs only once this socket answers, so it has no cause to try the machine's. */
    unsetenv("PROFHUB_SOCKET");
    daemon_launch(&daemon);
    run_ok(ARGS(program_path("profhub"), "push", "app", temp_text("run.prof", lex)));
    daemon_restart(&daemon);
    expect_text(daemon_text(&daemon, "app"), lex);
    cr_expect(file_exists(database), "no %s", database);

    struct stat status;
    cr_assert_eq(stat(socket, &status), 0);
    cr_expect_eq(status.st_mode & (S_IRWXG | S_IRWXO), 0, "others may use the socket");
    daemon_stop(&daemon);
    cr_expect_not(file_exists(socket));
}

Test(lifecycle, without_configuration_the_xdg_directories_are_used)
{
    setenv("XDG_DATA_HOME", temp_path("data"), 1);
    check_defaults(temp_path("profhub.sock"), temp_path("data/profhub/profhub.db"));
}

Test(lifecycle, without_xdg_directories_the_home_directory_is_used)
{
    const char *directory = temp_path(".local/share/profhub");
    unsetenv("XDG_RUNTIME_DIR");
    check_defaults(format("%s/profhub.sock", directory), format("%s/profhub.db", directory));
}

Test(lifecycle, sigterm_finishes_accepted_work)
{
    test_daemon *daemon = daemon_start(NULL);
    blob large = body_of_functions(100000);
    upload push = upload_begin(daemon->socket, "app", large, large.size);
    for (unsigned tries = 0; !daemon_stat(daemon, "/queue") && !daemon_stat(daemon, "/fragments");)
        wait_a_little(&tries, "the push to be accepted");
    daemon_stop(daemon);
    expect_contains(upload_reply(&push), "HTTP/1.1 200");

    daemon_launch(daemon);
    expect_text(daemon_text(daemon, "app"), large.data);
    daemon_stop(daemon);
}

Test(lifecycle, sigterm_ends_despite_a_stalled_upload_and_a_stats_tail)
{
    test_daemon *daemon = daemon_start("limits: {idle_time: 1h}\n");
    upload stalled = upload_begin(daemon->socket, "app", blob_of(lex), strlen("lex:80:8\n"));
    process *tail = process_start(cli_args(daemon, ARGS("stats", "--follow", "--json")), (blob){0});
    for (unsigned tries = 0; !process_out(tail).size;)
        wait_a_little(&tries, "the first line of stats");
    daemon_restart(daemon);
    cr_expect_null(strstr(upload_reply(&stalled), "HTTP/1.1 200"));
    expect_field(daemon_get(daemon, "/v1/profiles").json, "/profiles", "[]");
    daemon_stop(daemon);
}

Test(lifecycle, a_stale_socket_is_replaced)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", lex);
    daemon_kill(daemon);
    cr_assert(file_exists(daemon->socket));
    daemon_launch(daemon);
    expect_text(daemon_text(daemon, "app"), lex);
    daemon_stop(daemon);
}

Test(lifecycle, a_second_daemon_is_refused_and_harms_nothing)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", lex);
    expect_start_refused(daemon->socket, temp_path("second.db"), "already using the socket");
    expect_start_refused(temp_path("second.sock"), daemon->database, "already using the database");
    expect_text(daemon_text(daemon, "app"), lex);
    daemon_stop(daemon);
}

Test(lifecycle, an_unusable_socket_path_is_refused)
{
    const char *notes = temp_text("notes", "keep me");
    expect_start_refused(notes, temp_path("store.db"), "not a socket");
    expect_text(file_read(notes).data, "keep me");
    expect_start_refused(temp_path(format("%0108d", 0)), temp_path("store.db"), "107");
}

static void execute_sql(const char *path, const char *sql)
{
    sqlite3 *database;
    cr_assert_eq(sqlite3_open(path, &database), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

static void expect_refused_untouched(const char *database, const char *cause)
{
    blob before = file_read(database);
    expect_start_refused(temp_path("refused.sock"), database, cause);
    expect_same(file_read(database), before);
}

Test(lifecycle, a_foreign_database_is_left_untouched)
{
    execute_sql(temp_path("shop.db"), "CREATE TABLE orders (id); INSERT INTO orders VALUES (1)");
    expect_refused_untouched(temp_path("shop.db"), "not a profhub store");
    expect_refused_untouched(temp_file("run.prof", body_of_functions(50)), "not a database");
}

Test(lifecycle, a_newer_store_is_left_untouched)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", lex);
    daemon_stop(daemon);
    execute_sql(daemon->database, "PRAGMA user_version = 1000");
    expect_refused_untouched(daemon->database, "newer");
}

Test(lifecycle, sigterm_lets_a_slow_reader_finish_its_export)
{
    test_daemon *daemon = daemon_start(NULL);
    blob large = body_of_functions(200000);
    daemon_push_blob(daemon, "app", large);
    const char *script =
        "\"$@\" | { for _ in 1 2 3 4 5 6 7; do head -c 270000; sleep 1; done; cat; }";
    process *reader = process_start(
        args_join(ARGS("sh", "-c", script, "sh"),
                  cli_args(daemon, ARGS("export", "app", "--format", "text", "-o", "-"))),
        (blob){0});
    for (unsigned tries = 0; !process_out(reader).size;)
        wait_a_little(&tries, "the start of the export");
    daemon_stop(daemon);
    expect_text(process_wait(reader).out, large.data);
}
