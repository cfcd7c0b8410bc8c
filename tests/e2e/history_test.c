/* history_test.c: decay, roll-up, retention, drop, and the space that they give back. */
#include "support/daemon.h"
#include "support/lines.h"
#include "support/random_profile.h"
#include "support/sanitizers.h"

#include <criterion/criterion.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <time.h>

enum { HOUR = 3600, DAY = 24 * HOUR };

#define PROMPTLY "history: {check_every: 5ms, %s}\n"

static long today(void)
{
    return time(NULL) / DAY * DAY;
}

static uint64_t ask_store(const test_daemon *daemon, const char *sql)
{
    sqlite3 *store;
    sqlite3_stmt *query;
    cr_assert_eq(sqlite3_open_v2(daemon->database, &store, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    sqlite3_busy_timeout(store, PATIENCE_SECONDS * 1000);
    cr_assert_eq(sqlite3_prepare_v2(store, sql, -1, &query, NULL), SQLITE_OK);
    cr_assert_eq(sqlite3_step(query), SQLITE_ROW);
    uint64_t number = (uint64_t)sqlite3_column_int64(query, 0);
    sqlite3_finalize(query);
    sqlite3_close(store);
    return number;
}

static uint64_t rows_in(const test_daemon *daemon, const char *table)
{
    return ask_store(daemon, format("SELECT count(*) FROM %s", table));
}

Test(decay, counts_from_the_newest_window_and_rounds_once)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?time=2020-01-01", "f:1000000:1\n 1: 1\n");
    daemon_push(daemon, "app?time=2020-01-02", "f:0:1\n 1: 1\n");
    daemon_push(daemon, "app?time=2020-01-03", "f:0:0\n 2: 7\n");
    expect_text(daemon_text(daemon, "app?half_life=1d"), "f:250000:1\n 1: 1\n 2: 7\n");
    /* 2^-1.5 and 2^-0.75 are each below 1, and together 0.948. */
    expect_text(daemon_text(daemon, "app?half_life=32h"), "f:353553:1\n 1: 1\n 2: 7\n");
    expect_text(daemon_text(daemon, "app?half_life=1d&until=2020-01-02T01:00&workload=default%3D3"),
                "f:1500000:5\n 1: 5\n");

    daemon_push(daemon, "app?time=2020-01-03", "f:0:0\n 2: 1\n");
    expect_text(daemon_text(daemon, "app?half_life=1d"), "f:250000:1\n 1: 1\n 2: 8\n");
    daemon_push(daemon, "app?time=2020-01-04", "f:0:0\n 3: 1\n");
    expect_text(daemon_text(daemon, "app?half_life=1d"), "f:125000:0\n 1: 0\n 2: 4\n 3: 1\n");
    expect_contains(cli_ok(daemon, "hot", "app", "--half-life", "1d").out, "half-life 1d");
    expect_count(cli(daemon, "hot", "app", "--half-life", "0s").status, 2);
    daemon_stop(daemon);
}

Test(decay, samples_from_a_clock_that_is_ahead_do_not_wipe_out_the_rest)
{
    test_daemon *daemon = daemon_start(NULL);
    long now = time(NULL);
    daemon_push(daemon, format("lone?time=%ld", now), "f:1000:1\n 1: 1000\n");
    daemon_push(daemon, format("lone?time=%ld", now + 23L * HOUR), "g:900:1\n 1: 900\n");
    run_result exported =
        cli_ok(daemon, "export", "lone", "--half-life", "1h", "--format", "text", "-o", "-");
    expect_text(exported.out, "f:1000:1\n 1: 1000\ng:900:1\n 1: 900\n");
    expect_contains(exported.err, "is a sender's clock ahead?");

    static const struct {
        long every, ahead, strays;
        const char *half_life;
    } cases[] = {{1, 23, 2, "1h"}, {12, 23, 1, "1h"}, {1, 23, 1, "3h"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        for (long back = 0; back < 6; back++)
            daemon_push(daemon, format("p%zu?time=%ld", i, now - back * cases[i].every * HOUR),
                        "f:1000:0\n 1: 1000\n");
        const char *target = format("p%zu?half_life=%s", i, cases[i].half_life);
        const char *before = daemon_text(daemon, target);
        for (long stray = 0; stray < cases[i].strays; stray++)
            daemon_push(daemon, format("p%zu?time=%ld", i, now + (cases[i].ahead - stray) * HOUR),
                        "g:1000:0\n 1: 1000\n");
        expect_contains(daemon_text(daemon, target), before);
    }

    /* One host of many has been ahead for long enough to fill every hour. */
    daemon_push(daemon, format("thin?time=%ld", now - HOUR), "f:8000:0\n 1: 8000\n");
    daemon_push(daemon, format("thin?time=%ld", now), "f:8000:0\n 1: 8000\n");
    for (long ahead = 1; ahead < 24; ahead++)
        daemon_push(daemon, format("thin?time=%ld", now + ahead * HOUR), "g:1:0\n 1: 1\n");
    expect_contains(daemon_text(daemon, "thin?half_life=1h&allow_outliers=1"), "f:12000:0\n");
    daemon_stop(daemon);
}

Test(decay, a_collector_that_runs_once_a_day_is_not_taken_for_a_wrong_clock)
{
    test_daemon *daemon = daemon_start(NULL);
    for (int day = 1; day <= 3; day++)
        daemon_push(daemon, format("app?time=2020-01-0%d", day), format("f:%d:0\n 1: 1\n", day));
    expect_text(daemon_text(daemon, "app?half_life=1h"), "f:3:0\n 1: 1\n");
    daemon_push(daemon, "pause?time=30h", "f:1000:0\n 1: 1000\n");
    daemon_push(daemon, "pause", "f:900:0\n 1: 900\n");
    expect_text(daemon_text(daemon, "pause?half_life=1h"), "f:900:0\n 1: 900\n");
    daemon_stop(daemon);
}

Test(decay, weights_of_several_workloads_round_together)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?workload=a", "f:1:1\n 1: 2\n");
    daemon_push(daemon, "app?workload=b", "f:1:0\n 1: 4\n");
    expect_text(daemon_text(daemon, "app?workload=a%3D0.2&workload=b%3D0.3"), "f:1:0\n 1: 2\n");
    daemon_stop(daemon);
}

static void push_random_hours(const test_daemon *daemon, uint64_t seed, unsigned count)
{
    random_source source = {seed};
    for (unsigned i = 0; i < count; i++) {
        uint64_t hour = random_below(&source, 3 * 24);
        daemon_push(daemon,
                    format("app?workload=w%u&time=%ld", i % 2, 1600041600 + (long)hour * HOUR),
                    keep_with(random_profile(&source, RANDOM_PROBE, RANDOM_CONFLICTING), free));
    }
}

/* Some of the random fragments have saturated counts. */
#define ALL_DAYS "app?allow_outliers=1"
#define SECOND_DAY ALL_DAYS "&since=2020-09-15&until=2020-09-16"

Test(roll_up, changes_no_answer_about_whole_days_whenever_it_is_killed)
{
    test_daemon *daemon = daemon_start("history: {roll_up_after: 5000w, check_every: 1d}\n");
    push_random_hours(daemon, 1, 120);
    const char *all = daemon_text(daemon, ALL_DAYS), *one_day = daemon_text(daemon, SECOND_DAY);
    const char *listed = field_json(daemon_query(daemon, "app"), "/builds");
    cr_expect_gt(rows_in(daemon, "windows"), 60);

    daemon_configure(daemon, "history: {check_every: 1ms}\njournal: {fold_after: 0s, keep: 0}\n");
    for (unsigned i = 0; i < 6; i++) {
        sleep_ms(i);
        daemon_kill(daemon);
        daemon_launch(daemon);
        expect_text(daemon_text(daemon, ALL_DAYS), all);
    }
    daemon_await_maintenance(daemon);
    expect_count(rows_in(daemon, "windows"), 6);
    for (unsigned tries = 0; rows_in(daemon, "journal");)
        wait_a_little(&tries, "the journal to be trimmed");
    expect_count(rows_in(daemon, "pending_deletes"), 0);
    expect_text(daemon_text(daemon, ALL_DAYS), all);
    expect_text(daemon_text(daemon, SECOND_DAY), one_day);
    expect_field(daemon_query(daemon, "app"), "/builds", listed);
    daemon_stop(daemon);
}

Test(roll_up, takes_in_late_fragments_and_spares_recent_hours)
{
    test_daemon *daemon = daemon_start(format(PROMPTLY, "roll_up_after: 2d"));
    for (long hour = 3; hour < 6; hour++) {
        daemon_push(daemon, format("app?time=%ld", today() - 3 * DAY + hour * HOUR),
                    "f:1:1\n 1: 1\n");
        daemon_push(daemon, format("app?time=%ld", today() - DAY + hour * HOUR), "g:1:1\n 1: 1\n");
        daemon_await_maintenance(daemon);
        expect_contains(daemon_text(daemon, "app"), format("f:%ld:", hour - 2));
    }
    expect_count(rows_in(daemon, "windows"), 4);
    expect_text(daemon_text(daemon, format("app?since=%ld", today() - 3 * DAY + 6 * HOUR)),
                "g:3:3\n 1: 3\n");
    daemon_stop(daemon);
}

/* Names and contexts come and go, as they do when a program changes under one build's name. */
static const char *fragment_of_day(long day)
{
    line_writer *text = lines_open();
    for (long i = 0; i < 40; i++)
        lines_print(text, "[main:%ld @ function_%ld]:9:1\n 1: 9 target_%ld:9\n", i % 9,
                    day * 10 + i, day * 10 + i);
    return lines_take(text);
}

/* Rather than the clock moving on, the days come nearer to it, and the ages that count shrink. */
Test(retention, hourly_pushes_for_120_days_reach_a_steady_size)
{
    skip_under_sanitizers("slow, and shorter tests run the same maintenance");
    enum { DAYS = 120, KEPT = 90, STRIDE = 10 };
    test_daemon *daemon = daemon_start(NULL);
    uint64_t sizes[DAYS / STRIDE];
    long end = today();
    for (long day = 0; day < DAYS; day += STRIDE) {
        long ahead = DAYS - STRIDE - day;
        daemon_configure(
            daemon, format("history: {check_every: 200ms, retention: %ldd, roll_up_after: %ldd}\n",
                           KEPT + ahead, 2 + ahead));
        for (long hour = day * 24; hour < (day + STRIDE) * 24; hour++)
            daemon_push(daemon, format("app?time=%ld", end - DAYS * DAY + hour * HOUR),
                        fragment_of_day(hour / 24));
        daemon_await_maintenance(daemon);
        sizes[day / STRIDE] = ask_store(daemon, "PRAGMA page_count");
    }
    cr_expect_gt(sizes[KEPT / STRIDE - 1], sizes[1] * 5 / 4, "it never grew");
    cr_expect_leq(sizes[DAYS / STRIDE - 1], sizes[KEPT / STRIDE] + 2, "%lu pages, then %lu",
                  sizes[KEPT / STRIDE], sizes[DAYS / STRIDE - 1]);
    cr_expect_leq(rows_in(daemon, "names"), 1 + 2 * (KEPT * 10 + 30));
    cr_expect_geq(field_count(daemon_query(daemon, "app"), "/builds/0/fragments"), (KEPT - 1) * 24);
    expect_error(daemon_get(daemon, "/v1/profiles/app/function?function=function_0"), 404,
                 "unknown_function", "");
    daemon_stop(daemon);
}

Test(retention, ids_with_holes_serve_pushes_folds_and_restarts)
{
    test_daemon *daemon =
        daemon_start(format(PROMPTLY "journal: {fold_after: 0s}\n", "retention: 10d"));
    daemon_push(daemon, "app?workload=bad", "old:5:1\n 1: 5 gone:5\n");
    daemon_push(daemon, "app", "a:9:1\n 1: 2 b:2\n 2: c:7\n  1: 7\n");
    expect_contains(daemon_text(daemon, "app"), "gone");
    cli_ok(daemon, "drop", "app", "--build", "default", "--workload", "bad", "--yes");
    daemon_await_maintenance(daemon);
    expect_count(rows_in(daemon, "names"), 3);

    daemon_push(daemon, "app", "a:9:1\n 1: 2 b:1 gone:1\n 2: c:7\n  1: 7\nold:1:1\n 1: 1\n");
    const char *wanted = "a:18:2\n 1: 4 b:3 gone:1\n 2: c:14\n  1: 14\nold:1:1\n 1: 1\n";
    expect_text(daemon_text(daemon, "app"), wanted);
    daemon_await_stat(daemon, "/unfolded_bytes", 0);
    daemon_restart(daemon);
    expect_text(daemon_text(daemon, "app"), wanted);
    daemon_stop(daemon);
}

Test(retention, keys_expire_unless_they_are_used)
{
    test_daemon *daemon = daemon_start(format(PROMPTLY, "keys: 2s"));
    const char *used = temp_text("used", "f:1:1\n 1: 1\n"),
               *idle = temp_text("idle", "g:1:1\n 1: 1\n");
    cli_ok(daemon, "push", "app", used, idle);
    for (unsigned tries = 0; rows_in(daemon, "receipts") > 1;
         wait_a_little(&tries, "a key to expire"))
        cli_ok(daemon, "push", "app", used);
    expect_contains(cli_ok(daemon, "push", "app", used, idle).out, "1 pushed, 1 duplicate");
    daemon_stop(daemon);
}

Test(drop, shows_what_would_go_and_needs_yes)
{
    test_daemon *daemon = daemon_start(format(PROMPTLY, "retention: off"));
    const char *canary = temp_file("canary", blob_of("[a:1 @ b]:5:1\n 1: 5\n"));
    cli_ok(daemon, "push", "app", canary, "--build", "v2");
    const char *stable = temp_text("stable", "f:9:1\n 1: 9\n");
    cli_ok(daemon, "push", "app", stable, "--build", "v1", "--time", "3h");

    run_result asked = cli(daemon, "drop", "app", "--build", "v2");
    expect_count(asked.status, 1);
    expect_contains(asked.out, "app: build v2;");
    expect_contains(asked.err, "--yes");
    expect_contains(daemon_text(daemon, "app"), "[a:1 @ b]");
    expect_count(
        cli(daemon, "drop", "app", "--build", "v2", "--workload", "default=2", "--yes").status, 2);

    cli_ok(daemon, "drop", "app", "--build", "v2", "--yes");
    expect_text(daemon_text(daemon, "app"), "f:9:1\n 1: 9\n");
    expect_contains(cli_ok(daemon, "push", "app", stable, "--build", "v1", "--time", "3h").out,
                    "1 duplicate");
    expect_contains(cli_ok(daemon, "push", "app", canary, "--build", "v2").out, "1 pushed");

    cli_ok(daemon, "drop", "app", "--build", "all", "--yes");
    daemon_kill(daemon);
    daemon_launch(daemon);
    expect_field(daemon_get(daemon, "/v1/profiles").json, "/profiles", "[]");
    daemon_await_maintenance(daemon);
    for (const char *const *table = ARGS("names", "contexts", "chunks", "journal", "archive",
                                         "fragments", "record_index", "receipts", "series");
         *table; table++)
        expect_count(rows_in(daemon, *table), 0);
    expect_count(
        daemon_stat(daemon, "/unfolded_bytes") + ask_store(daemon, "PRAGMA freelist_count"), 0);
    daemon_stop(daemon);
}

Test(drop, spares_the_keys_of_a_late_hour_inside_a_day_that_goes)
{
    test_daemon *daemon = daemon_start(format(PROMPTLY, "roll_up_after: 1d"));
    daemon_push(daemon, "app?time=2024-01-01T02:00", "f:1:1\n 1: 1\n");
    daemon_push(daemon, "app?time=2024-01-01T10:00", "f:1:1\n 1: 1\n");
    daemon_await_maintenance(daemon);
    daemon_configure(daemon, "history: {check_every: 1d}\n");
    const char *const *late =
        cli_args(daemon, ARGS("push", "app", temp_text("late", "g:1:1\n 1: 1\n"), "--time",
                              "2024-01-01T05:00"));
    run_ok(late);
    expect_contains(cli(daemon, "drop", "app", "--build", "default", "--since", "2024-01-01T09:00",
                        "--until", "2024-01-01T04:00", "--yes")
                        .err,
                    "is empty");
    cli_ok(daemon, "drop", "app", "--build", "default", "--since", "2024-01-01T10:00", "--yes");
    expect_contains(run_ok(late).out, "1 duplicate");
    expect_text(daemon_text(daemon, "app"), "g:1:1\n 1: 1\n");
    daemon_stop(daemon);
}

Test(totals, change_neither_an_export_nor_its_warnings)
{
    static const char *const selections[] = {"app", "app?workload=a%3D0.3&workload=b%3D0.3",
                                             "app?workload=a%3D2&workload=b",
                                             "app?since=2020-01-05", "app?half_life=3d"};
    test_daemon *plain = daemon_start("history: {check_every: 1d}\n");
    test_daemon *summed = daemon_start(format(PROMPTLY, "roll_up_after: 7d"));
    for (int day = 1; day <= 30; day++) {
        const char *target = format("app?time=2020-01-%02d&workload=%c", day, "ab"[day % 2]);
        const char *text = format("f:%d:1\n %d: 7\ng:1:1\n 1: 4000000000000000000\n", day, day % 5);
        daemon_push(plain, target, text);
        daemon_push(summed, target, text);
    }
    for (unsigned tries = 0; rows_in(summed, "totals") < 6;)
        wait_a_little(&tries, "the totals");
    for (size_t i = 0; i < sizeof selections / sizeof *selections; i++)
        expect_text(daemon_text(summed, selections[i]), daemon_text(plain, selections[i]));
    const char *warnings[2];
    for (size_t i = 0; i < 2; i++)
        warnings[i] =
            cli_ok(i ? plain : summed, "hot", "app", "--workload", "a", "--until", "2020-01-11")
                .err;
    expect_contains(warnings[0], "saturate");
    expect_text(warnings[0], warnings[1]);
    daemon_stop(plain);
    daemon_stop(summed);
}
