/* A disk that is full or failing gives clear errors and no false acknowledgement. */
#include "support/binaries.h"
#include "support/bodies.h"
#include "support/disk.h"
#include "support/store.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

static const char small[] = "f:1:1\n 1: 1\n";

static http_reply push_with_key(const test_daemon *daemon, const char *key)
{
    return daemon_try_push(daemon, "app", blob_of(small), ARGS(format("Idempotency-Key: %s", key)));
}

static void expect_fragments(const test_daemon *daemon, unsigned count)
{
    expect_text(daemon_text(daemon, "app"), format("f:%u:%u\n 1: %u\n", count, count, count));
    cli_ok(daemon, "verify");
}

static void cut_power(test_daemon *daemon)
{
    daemon_kill(daemon);
    disk_set_fault(daemon, NULL);
    disk_cut_power(daemon, NULL);
    daemon_launch(daemon);
}

static void await_log(const test_daemon *daemon, const char *text)
{
    for (unsigned tries = 0; !strstr(process_err(daemon->process).data, text);)
        wait_a_little(&tries, text);
}

static void check_fault(const char *fault, long status, const char *code, const char *cause)
{
    test_daemon *daemon = daemon_start_on_faulty_disk("journal: {fold_after: 1h}\n");
    expect_count(push_with_key(daemon, "before").status, 200);
    disk_set_fault(daemon, fault);
    expect_error(push_with_key(daemon, "during"), status, code, cause);
    expect_error(push_with_key(daemon, "during"), status, code, cause);
    expect_error(daemon_try_push(daemon, "app", blob_of("never:1:1\n 1: 1\n"), NULL), status, code,
                 cause);
    run_result refused = cli(daemon, "push", "app", temp_text("run.prof", small));
    expect_count(refused.status, 1);
    expect_contains(refused.err, cause);
    await_log(daemon, cause);
    expect_fragments(daemon, 1);

    disk_set_fault(daemon, NULL);
    cr_expect(!field_flag(push_with_key(daemon, "during").json, "/duplicate"));
    expect_fragments(daemon, 2);
    cut_power(daemon);
    expect_fragments(daemon, 2);
    daemon_stop(daemon);
}

Test(disk_faults, a_full_disk)
{
    check_fault("full", 507, "disk_full", "disk is full");
}

Test(disk_faults, a_disk_that_turns_out_full_at_the_sync)
{
    check_fault("full-at-sync", 507, "disk_full", "disk is full");
}

Test(disk_faults, pushes_leave_the_room_that_drop_needs)
{
    test_daemon *daemon = daemon_start_on_faulty_disk(NULL);
    expect_count(push_with_key(daemon, "before").status, 200);
    daemon_push(daemon, "old", small);
    disk_set_fault(daemon, "nearly-full");
    expect_error(push_with_key(daemon, "during"), 507, "disk_full", "profhub drop");
    expect_error(daemon_get(daemon, "/healthz"), 503, "busy", "disk is full");
    expect_contains(cli(daemon, "snapshot", "create", "app").err, "disk is full");
    cr_expect(field_flag(push_with_key(daemon, "before").json, "/duplicate"));
    cli_ok(daemon, "drop", "old", "--build", "all", "--yes");

    disk_set_fault(daemon, NULL);
    expect_count(push_with_key(daemon, "during").status, 200);
    expect_fragments(daemon, 2);
    daemon_stop(daemon);
}

Test(disk_faults, an_upload_to_a_full_disk_is_refused_and_can_be_repeated)
{
    const char *app = binary_build("app", "aa11223344556677");
    test_daemon *daemon = daemon_start_on_faulty_disk(NULL);
    for (const char *const *fault = ARGS("nearly-full", "full", "full-at-sync"); *fault; fault++) {
        disk_set_fault(daemon, *fault);
        expect_contains(cli(daemon, "push-binary", "app", app).err, "disk is full");
        expect_count(daemon_stat(daemon, "/binaries"), 0);
    }
    disk_set_fault(daemon, NULL);
    expect_contains(cli_ok(daemon, "push-binary", "app", app).out, "has stored");
    cli_ok(daemon, "verify");
    daemon_stop(daemon);
}

Test(disk_faults, failing_writes)
{
    check_fault("failing-writes", 500, "internal", "Input/output error");
}

Test(disk_faults, failing_syncs)
{
    check_fault("failing-syncs", 500, "internal", "Input/output error");
}

Test(disk_faults, a_failed_fold_or_roll_up_loses_nothing)
{
    test_daemon *daemon =
        daemon_start_on_faulty_disk("journal: {fold_after: 1h}\n"
                                    "history: {check_every: 5ms, roll_up_after: 5000w}\n");
    daemon_push(daemon, "app?time=2020-01-01T01:00", small);
    daemon_push(daemon, "app?time=2020-01-01T02:00", small);
    disk_set_fault(daemon, "failing-writes");
    daemon_reload(daemon, "{journal: {fold_after: 0s}, history: {check_every: 5ms}}\n");
    await_log(daemon, "cannot fold the journal");
    await_log(daemon, "cannot maintain the store");
    expect_fragments(daemon, 2);

    disk_set_fault(daemon, NULL);
    daemon_await_maintenance(daemon);
    cut_power(daemon);
    expect_fragments(daemon, 2);
    daemon_stop(daemon);
    expect_text(store_sql(daemon->database, "SELECT span FROM windows"), "7200\n");
}

Test(disk_faults, a_commit_that_missed_its_sync_is_saved_before_a_retry_is_told_of_it)
{
    test_daemon *daemon = daemon_start_on_faulty_disk("journal: {fold_after: 1h}\n");
    /* As if it had died between the write and the sync. */
    disk_set_fault(daemon, "ignored-syncs");
    push_with_key(daemon, "key");
    daemon_kill(daemon);
    disk_set_fault(daemon, NULL);
    daemon_launch(daemon);
    cr_expect(field_flag(push_with_key(daemon, "key").json, "/duplicate"));
    cut_power(daemon);
    expect_fragments(daemon, 1);
    daemon_stop(daemon);
}

Test(disk_faults, a_failed_checkpoint_is_made_up_for)
{
    test_daemon *daemon = daemon_start_on_faulty_disk("history: {check_every: 5ms}\n");
    disk_set_fault(daemon, "failing-checkpoints");
    daemon_push(daemon, "app", small);
    await_log(daemon, "cannot move the write-ahead log into the store");
    disk_set_fault(daemon, NULL);
    daemon_await_maintenance(daemon);
    expect_count(file_read(format("%s-wal", daemon->database)).size, 0);
    cut_power(daemon);
    expect_fragments(daemon, 1);
    daemon_stop(daemon);
}

static sqlite3 *start_reading(const test_daemon *daemon)
{
    sqlite3 *reader = store_connect(daemon->database);
    cr_assert_eq(sqlite3_exec(reader, "BEGIN; SELECT * FROM state", NULL, NULL, NULL), SQLITE_OK);
    return reader;
}

Test(disk_faults, a_failed_checkpoint_after_one_that_a_reader_cut_short_loses_nothing)
{
    test_daemon *daemon = daemon_start_on_faulty_disk("history: {check_every: 5ms}\n");
    sqlite3 *first = start_reading(daemon);
    daemon_push(daemon, "app", small);
    cli_ok(daemon, "snapshot", "create", "app");
    sqlite3 *second = start_reading(daemon);
    daemon_push(daemon, "app", small);
    sqlite3_close(first);
    daemon_await_maintenance(daemon);

    disk_set_fault(daemon, "failing-checkpoints");
    sqlite3_close(second);
    await_log(daemon, "cannot move the write-ahead log into the store");
    disk_set_fault(daemon, NULL);
    daemon_await_maintenance(daemon);
    /* This would overwrite the log, had it been emptied. */
    daemon_push(daemon, "app", small);
    cut_power(daemon);
    expect_fragments(daemon, 3);
    expect_count(field_length(daemon_query(daemon, "app/snapshots"), "/snapshots"), 1);
    daemon_stop(daemon);
}

static void check_unsynced_commit(bool with_reader)
{
    test_daemon *daemon = daemon_start_on_faulty_disk("journal: {fold_after: 1h}\n");
    sqlite3 *reader = with_reader ? start_reading(daemon) : NULL;
    disk_set_fault(daemon, "ignored-syncs");
    push_with_key(daemon, "key");
    daemon_kill(daemon);
    disk_set_fault(daemon, "failing-syncs");
    daemon_launch(daemon);
    expect_error(push_with_key(daemon, "key"), 500, "internal", "Input/output error");
    disk_set_fault(daemon, NULL);
    cr_expect(field_flag(push_with_key(daemon, "key").json, "/duplicate"));
    daemon_push(daemon, "app", small);
    if (reader)
        sqlite3_db_config(reader, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_close(reader);
    cut_power(daemon);
    expect_fragments(daemon, 2);
    daemon_stop(daemon);
}

Test(disk_faults, an_unsynced_commit_is_saved_although_the_first_checkpoint_fails)
{
    check_unsynced_commit(false);
}

Test(disk_faults, no_retry_is_answered_while_a_reader_keeps_an_unsynced_commit_in_the_log)
{
    check_unsynced_commit(true);
}

static void await_health(const test_daemon *daemon)
{
    for (unsigned tries = 0; daemon_get(daemon, "/healthz").status != 200;)
        wait_a_little(&tries, "health");
}

/* daemon_launch() would wait for health. */
static void launch_on_full_disk(test_daemon *daemon, small_disk disk)
{
    small_disk_fill(disk, 0);
    daemon->process = process_start(daemon->argv, (blob){0});
    daemon_await_log(daemon, "listening on");
    expect_error(daemon_get(daemon, "/healthz"), 503, "busy", "disk is full");
}

static void check_start_on_full_disk(bool after_crash)
{
    small_disk disk = small_disk_mount("16m");
    test_daemon *daemon = daemon_start(NULL);
    daemon_move_to(daemon, disk);
    expect_count(push_with_key(daemon, "before").status, 200);
    if (after_crash)
        daemon_kill(daemon);
    else
        daemon_stop(daemon);
    expect_count(file_exists(format("%s-wal", daemon->database)), after_crash);
    /* Or its space would serve for the next one. */
    unlink(format("%s-shm", daemon->database));

    launch_on_full_disk(daemon, disk);
    expect_fragments(daemon, 1);
    cli_ok(daemon, "backup", "-o", temp_path("copy.db"));
    expect_contains(store_verify(temp_path("copy.db")).out, "sound at seq 1");
    expect_error(push_with_key(daemon, "during"), 507, "disk_full", "disk is full");

    small_disk_free(disk);
    await_health(daemon);
    expect_count(push_with_key(daemon, "during").status, 200);
    expect_fragments(daemon, 2);
    if (!after_crash) {
        run_result other = run(args_join(daemon->argv, ARGS("--verify")));
        expect_contains(format("%s%s", other.out, other.err), "locked");
    }
    daemon_kill(daemon);
    daemon_launch(daemon);
    expect_fragments(daemon, 2);
    daemon_stop(daemon);
}

Test(disk_faults, the_daemon_starts_on_a_full_disk_and_recovers)
{
    check_start_on_full_disk(false);
}

Test(disk_faults, the_daemon_starts_on_a_full_disk_after_a_crash)
{
    check_start_on_full_disk(true);
}

Test(disk_faults, drop_gives_space_back_on_a_disk_that_another_program_has_filled)
{
    small_disk disk = small_disk_mount("16m");
    test_daemon *daemon = daemon_start("history: {check_every: 1h}\n");
    daemon_push(daemon, "app", small);
    daemon_push_blob(daemon, "old", body_of_functions(60000));
    /* Only then is it larger than the space that the daemon keeps free. */
    daemon_await_stat(daemon, "/unfolded_bytes", 0);
    daemon_move_to(daemon, disk);
    daemon_stop(daemon);
    launch_on_full_disk(daemon, disk);
    cli_ok(daemon, "drop", "old", "--build", "all", "--yes");
    await_health(daemon);
    daemon_push(daemon, "app", small);
    expect_fragments(daemon, 2);
    daemon_stop(daemon);
}

Test(disk_faults, an_upgrade_without_space_says_what_it_needs_and_changes_nothing)
{
    small_disk disk = small_disk_mount("16m");
    test_daemon *daemon = daemon_start(NULL);
    daemon_move_to(daemon, disk);
    daemon_stop(daemon);
    const char *old = store_of_format_1("old.db");
    store_sql(old, "PRAGMA journal_mode = WAL");
    file_write(daemon->database, file_read(old));
    for (size_t left = 0; left <= 100000; left += 100000) {
        small_disk_free(disk);
        small_disk_fill(disk, left);
        expect_contains(run(daemon->argv).err, "MiB of free space, and the store's disk has 0 MiB");
        expect_same(file_read(daemon->database), file_read(old));
        expect_count(file_read(format("%s-wal", daemon->database)).size, 0);
    }
    small_disk_free(disk);
    daemon_launch(daemon);
    cli_ok(daemon, "verify");
    daemon_stop(daemon);
}
