/* verify_test.c: finding damage, and leaving the store as it is. */
#include "support/daemon.h"
#include "support/random_profile.h"
#include "support/store.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static void expect_reported_untouched(const char *path, const char *problem)
{
    blob before = file_read(path);
    run_result result = store_verify(path);
    expect_count_at(problem, (uint64_t)result.status, 1);
    expect_contains(result.out, problem);
    expect_same(file_read(path), before);
    cr_expect(!file_exists(format("%s-wal", path)) && !file_exists(format("%s-shm", path)));
}

static const struct {
    const char *sql;
    const char *problem;
} damages[] = {
    {"UPDATE state SET journal_bytes = journal_bytes + 1", "size of the journal is wrong"},
    {"UPDATE state SET seq = 1", "seqs are out of order"},
    {"DELETE FROM state", "its state cannot be read"},
    {"DELETE FROM builds WHERE profile = 'probes'", "its build is missing"},
    {"DELETE FROM series WHERE workload = 'batch'", "its series is missing"},
    {"DELETE FROM windows WHERE span > 3600", "it is missing, but has records"},
    {"DELETE FROM litter", "it is missing, but has names"},
    {"INSERT INTO litter (window) SELECT id FROM windows", "in use, but listed for deletion"},
    {"UPDATE windows SET samples = 121 WHERE span > 3600",
     "(app, build v1, workload default, 2020-01-01T01:00Z): it holds 120 samples, but its total is "
     "121"},
    {"DELETE FROM names WHERE text = 'parse'", "a record cannot be read"},
    {"DELETE FROM names WHERE text = 'main'", "its function or parent is missing"},
    {"UPDATE names SET text = 'lez' WHERE text = 'lex'", "does not match its GUID"},
    {"UPDATE contexts SET parent = id WHERE parent NOT NULL", "its function or parent is missing"},
    {"DELETE FROM records", "it holds 0 samples"},
    {"DELETE FROM journal", "size of unfolded deltas is wrong"},
    {"UPDATE journal SET window = 999", "no window has it"},
    {"UPDATE snapshots SET description = '{'", "its description is not JSON"},
    {"UPDATE receipts SET reply = '', key = key || x'1bff'",
     "?? of app: its digest or reply is wrong"},
    {"UPDATE receipts SET profile = 'probes' WHERE key = 'first'",
     "its series is not one of that profile"},
    {"DROP TABLE graphs", "no such table: graphs"},
    {"PRAGMA user_version = 1000", "from a newer profhub"},
    {"PRAGMA application_id = 7", "not a profhub store"},
};

Test(verify, finds_each_broken_reference_and_total)
{
    blob sound = file_read(store_of_format_1("sound.db"));
    for (size_t i = 0; i < sizeof damages / sizeof *damages; i++) {
        const char *path = temp_file("odd ?#% name.db", sound);
        store_sql(path, "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL");
        store_sql(path, format("PRAGMA synchronous = OFF; %s", damages[i].sql));
        expect_reported_untouched(path, damages[i].problem);
    }
}

static void flip_bit(const char *path, const char *table, const char *column, random_source *source)
{
    const char *last_row = store_sql(path, format("SELECT max(rowid) FROM %s", table));
    sqlite3 *store = store_connect(path);
    sqlite3_blob *bytes;
    cr_assert_eq(
        sqlite3_blob_open(store, "main", table, column, strtoll(last_row, NULL, 10), 1, &bytes),
        SQLITE_OK);
    int at = (int)random_below(source, (uint64_t)sqlite3_blob_bytes(bytes));
    uint8_t byte;
    sqlite3_blob_read(bytes, &byte, 1, at);
    byte ^= (uint8_t)(1U << random_below(source, 8));
    cr_assert_eq(sqlite3_blob_write(bytes, &byte, 1, at), SQLITE_OK);
    sqlite3_blob_close(bytes);
    sqlite3_close(store);
}

Test(verify, finds_a_flipped_bit_in_any_blob)
{
    static const char *const blobs[][3] = {
        {"journal", "ids", "a delta in the journal does not match"},
        {"journal", "samples", "a delta in the journal does not match"},
        {"records", "samples", "a record does not match"},
        {"graphs", "graph", "graph does not match"},
        {"snapshots", "content", "a snapshot cannot be read"}};
    blob sound = file_read(store_of_format_1("sound.db"));
    random_source source = {1};
    for (size_t i = 0; i < 3 * (sizeof blobs / sizeof *blobs); i++) {
        const char *path = temp_file("flipped.db", sound);
        flip_bit(path, blobs[i / 3][0], blobs[i / 3][1], &source);
        expect_reported_untouched(path, blobs[i / 3][2]);
    }
}

Test(verify, finds_damage_to_the_file_itself)
{
    enum { PAGE = 16384 };
    blob sound = file_read(store_of_format_1("sound.db"));
    expect_contains(store_verify(temp_file("cut.db", (blob){sound.data, sound.size / 2})).err,
                    "cut short");
    expect_reported_untouched(temp_text("empty.db", ""), "it is empty");
    expect_reported_untouched(temp_text("text.db", "main:1:1\n"), "not a database");
    expect_contains(store_verify(temp_path("absent.db")).err, "No such file");
    cr_expect(!file_exists(temp_path("absent.db")));
    for (size_t at = 0; at < sound.size; at += PAGE) {
        blob spoilt = blob_copy(sound.data, sound.size);
        memset((char *)spoilt.data + at, 0xff, PAGE);
        expect_reported_untouched(temp_file("spoilt.db", spoilt), "problem");
    }
}

Test(verify, a_store_that_will_not_open_keeps_its_log_too)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", "f:1:1\n 1: 1\n");
    daemon_kill(daemon);
    sqlite3 *store = store_connect(daemon->database);
    sqlite3_db_config(store, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    cr_assert_eq(sqlite3_exec(store, "DELETE FROM state", NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(store);

    const char *log = format("%s-wal", daemon->database);
    blob file_before = file_read(daemon->database);
    blob log_before = file_read(log);
    expect_contains(run(daemon->argv).err, "the store is damaged");
    expect_contains(store_verify(daemon->database).out, "the store is damaged");
    expect_same(file_read(daemon->database), file_before);
    expect_same(file_read(log), log_before);
}

Test(verify, passes_a_running_daemon_until_its_store_is_damaged)
{
    test_daemon *daemon =
        daemon_start("{journal: {fold_after: 0s}, history: {check_every: 5ms}}\n");
    random_source source = {2};
    for (unsigned i = 0; i < 60; i++) {
        char *text = random_profile(&source, i % RANDOM_KINDS, RANDOM_CONFLICTING);
        daemon_push(
            daemon,
            format("app?build=%u&time=2020-01-0%uT0%u:00", i % RANDOM_KINDS, 1 + i % 3, i % 5),
            text);
        free(text);
    }
    cli_ok(daemon, "drop", "app", "--build", "all", "--until", "2020-01-02", "--yes");
    cli_ok(daemon, "verify");
    daemon_await_maintenance(daemon);
    expect_contains(cli_ok(daemon, "verify").out, "8 windows, 0 snapshots");
    expect_count(store_verify(daemon->database).status, 0);

    flip_bit(daemon->database, "chunks", "records", &source);
    run_result result = cli(daemon, "verify", "--json");
    expect_count(result.status, 1);
    expect_count(field_count(parse_json(result.out), "/problem_count"), 1);
    expect_contains(cli(daemon, "verify").out, "a record does not match its checksum");
    daemon_stop(daemon);
}
