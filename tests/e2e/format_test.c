/* format_test.c: stores of every released format open, and migrations are all or nothing. */
#include "daemon/store/schema.h"
#include "proto/sha256.h"
#include "support/daemon.h"
#include "support/store.h"

#include <criterion/criterion.h>

static test_daemon *start_on_format_1(void)
{
    test_daemon *daemon = daemon_start("history: {keys: 5000w}\n");
    daemon_stop(daemon);
    file_write(daemon->database, file_read(store_of_format_1("old.db")));
    daemon_launch(daemon);
    return daemon;
}

Test(format, a_store_of_format_1_gives_its_known_answers)
{
    static const char twice[] =
        "main:120:4\n 1: 20\n 2.1: 40 parse:30 lex:10\n 3: lex:60\n  1: 60\n";
    test_daemon *daemon = start_on_format_1();
    cli_ok(daemon, "verify");
    expect_text(daemon_text(daemon, "app?workload=default"), twice);
    expect_text(daemon_text(daemon, "app?workload=batch"), "lex:18446744073709551009:2\n 1: 10\n");
    expect_text(daemon_text(daemon, "probes"),
                "[main:3 @ lex]:8:1\n 1: 8\n !CFGChecksum: 12\n !Attributes: 2\n");
    expect_field(daemon_query(daemon, "app/blocks?function=main&workload=default"),
                 "/functions/0/blocks/1/name", "'often'");
    expect_same(daemon_fetch(
                    daemon, format("app/snapshots/%s", ph_sha256_of(twice, sizeof twice - 1).text)),
                blob_of(twice));
    expect_count(daemon_get(daemon, "/v1/profiles/dropped").status, 404);

    blob batch = blob_of("lex:9:1\n 1: 9\n");
    const char *target = "app?build=v1&workload=batch&time=2020-01-02";
    cr_expect(field_flag(
        daemon_try_push(daemon, target, batch, ARGS("Idempotency-Key: batch")).json, "/duplicate"));
    daemon_push_blob(daemon, target, batch);
    expect_text(daemon_text(daemon, "app?workload=batch"), "lex:18446744073709551018:3\n 1: 19\n");
    cli_ok(daemon, "verify");
    daemon_stop(daemon);
}

/* This fails if the tables change without a migration. */
Test(format, a_store_of_format_1_ends_up_with_the_tables_of_a_new_one)
{
    static const char tables[] = "PRAGMA user_version; SELECT sql FROM sqlite_schema ORDER BY name";
    test_daemon *old = start_on_format_1();
    test_daemon *fresh = daemon_start(NULL);
    daemon_stop(old);
    daemon_stop(fresh);
    expect_text(store_sql(old->database, tables), store_sql(fresh->database, tables));
}

static void add_notes(database *db)
{
    db_script(db, "CREATE TABLE notes (text); INSERT INTO notes VALUES ('second')");
}

static void extend_notes(database *db)
{
    db_run(db, "UPDATE notes SET text = text || ?", "t", ", third");
}

static void stumble(database *db)
{
    db_script(db, "DELETE FROM records; DROP TABLE journal; SELECT * FROM absent");
}

/* The failure's message, or "". */
static const char *prepare_with(const char *path, const migration *steps)
{
    database db = {.path = path};
    failure why;
    cr_assert(db_open(&db, DB_WRITE));
    bool ready = schema_prepare(&db, steps, &why);
    db_close(&db);
    return ready ? "" : format("%s", why.error.message);
}

static const migration both_steps[] = {add_notes, extend_notes, NULL};
static const char format_and_notes[] = "PRAGMA user_version; SELECT text FROM notes";

Test(migration, steps_run_once_and_in_order_for_old_and_new_stores)
{
    const char *paths[] = {store_of_format_1("old.db"), temp_text("new.db", "")};
    for (size_t i = 0; i < PH_LENGTH(paths); i++) {
        expect_text(prepare_with(paths[i], both_steps), "");
        expect_text(prepare_with(paths[i], both_steps), "");
        expect_text(store_sql(paths[i], format_and_notes), "3\nsecond, third\n");
        expect_contains(prepare_with(paths[i], (migration[]){add_notes, NULL}),
                        "format 3, from a newer profhub; this one reads 2");
    }
}

Test(migration, a_failed_step_leaves_the_format_before_it_whole)
{
    static const char samples[] =
        "SELECT hex(samples) FROM records; SELECT hex(samples) FROM journal";
    const char *path = store_of_format_1("old.db");
    const char *before = store_sql(path, samples);
    expect_contains(prepare_with(path, (migration[]){stumble, add_notes, NULL}),
                    "it stays at format 1, as the step to 2 failed");
    expect_text(store_sql(path, "PRAGMA user_version"), "1\n");

    expect_contains(prepare_with(path, (migration[]){add_notes, stumble, NULL}),
                    "no such table: absent");
    expect_text(store_sql(path, format_and_notes), "2\nsecond\n");
    expect_text(prepare_with(path, both_steps), "");
    expect_text(store_sql(path, format_and_notes), "3\nsecond, third\n");
    expect_text(store_sql(path, samples), before);
}
