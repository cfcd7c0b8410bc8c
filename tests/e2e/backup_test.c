/* backup_test.c: copying a store in use, and restoring the copy. */
#include "support/bodies.h"
#include "support/disk.h"
#include "support/lines.h"
#include "support/store.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const test_daemon *daemon;
    atomic_bool stop;
    atomic_uint pushed;
} pusher;

static const char *fragment_of(unsigned seq)
{
    return format("f%07u:1:1\n 1: 1\n", seq);
}

static void *keep_pushing(void *closure)
{
    pusher *self = closure;
    while (
        !self->stop &&
        daemon_try_push(self->daemon, "app", blob_of(fragment_of(self->pushed + 1)), NULL).status ==
            200)
        self->pushed++;
    return NULL;
}

static void await_pushes(const pusher *self, unsigned more)
{
    unsigned enough = self->pushed + more;
    for (unsigned tries = 0; self->pushed < enough;)
        wait_a_little(&tries, "more pushes");
}

Test(backup, taken_during_ingest_restores_to_the_fragments_up_to_its_seq)
{
    test_daemon *daemon = daemon_start("journal: {max_unfolded: 256, keep: 0}\n");
    pusher load = {.daemon = daemon};
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, keep_pushing, &load), 0);
    await_pushes(&load, 40);
    const char *copy = temp_text("copy.db", "an older one, that all may read");
    json_object *answer = parse_json(cli_ok(daemon, "backup", "-o", copy, "--json").out);
    await_pushes(&load, 10);
    load.stop = true;
    pthread_join(thread, NULL);
    daemon_kill(daemon);

    struct stat file;
    cr_assert_eq(stat(copy, &file), 0);
    expect_count(file.st_mode & ALLPERMS, 0600);
    expect_count(file.st_size, field_count(answer, "/bytes"));
    expect_count(store_verify(copy).status, 0);

    blob bytes = file_read(copy);
    file_write(daemon->database, bytes);
    run_result mixed = run(daemon->argv);
    expect_count(mixed.status, 1);
    expect_contains(mixed.err, "move the -wal and -shm files away");
    expect_contains(store_verify(daemon->database).err, "move the -wal and -shm files away");
    expect_same(file_read(daemon->database), bytes);

    cr_assert_eq(unlink(format("%s-wal", daemon->database)), 0);
    daemon_launch(daemon);
    unsigned seq = (unsigned)field_count(answer, "/seq");
    cr_expect(seq >= 40 && seq < load.pushed);
    line_writer *wanted = lines_open();
    for (unsigned i = 1; i <= seq; i++)
        lines_print(wanted, "%s", fragment_of(i));
    expect_text(daemon_text(daemon, "app"), lines_take(wanted));
    expect_count(field_count(daemon_push(daemon, "app", fragment_of(0)), "/seq"), seq + 1);
    daemon_kill(daemon);
    daemon_launch(daemon);
    cli_ok(daemon, "verify");
    daemon_stop(daemon);
}

Test(backup, goes_to_standard_output_but_not_over_a_store_in_use)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", fragment_of(1));
    run_result piped = cli_ok(daemon, "backup", "-o", "-");
    expect_contains(store_verify(temp_file("copy.db", (blob){piped.out, piped.out_size})).out,
                    "sound at seq 1");
    run_result refused = cli(daemon, "backup", "-o", daemon->database);
    expect_count(refused.status, 1);
    expect_contains(refused.err, "a store in use");
    expect_count(cli(daemon, "backup").status, 2);
    daemon_stop(daemon);
}

static process *start_stalled_backup(const test_daemon *daemon)
{
    const char *script = "set -o pipefail; \"$@\" | { dd bs=1 count=1 status=none; until [ -e "
                         "\"$0\" ]; do sleep 0.02; done; cat; }";
    process *client = process_start(args_join(ARGS("bash", "-c", script, temp_path("go-on")),
                                              cli_args(daemon, ARGS("backup", "-o", "-"))),
                                    (blob){0});
    for (unsigned tries = 0; !process_out(client).size;)
        wait_a_little(&tries, "the start of the backup");
    return client;
}

static const char *finish_backup(process *client, int status)
{
    temp_text("go-on", "");
    run_result result = process_wait(client);
    expect_count(result.status, status);
    return temp_file("copy.db", (blob){result.out, result.out_size});
}

/* So that the backup is larger than the buffers on its way. */
static void add_free_pages(test_daemon *daemon)
{
    daemon_stop(daemon);
    store_sql(daemon->database,
              "INSERT INTO write_probe VALUES (randomblob(3000000)); DELETE FROM write_probe");
    daemon_launch(daemon);
}

static void check_stalled_backup(bool starts_with_log)
{
    test_daemon *daemon = daemon_start("history: {check_every: 1s}\n");
    daemon_push(daemon, "app", fragment_of(1));
    add_free_pages(daemon);
    if (starts_with_log)
        daemon_push_blob(daemon, "app", body_of_functions(20000));
    const char *wanted = daemon_text(daemon, "app");
    process *client = start_stalled_backup(daemon);
    daemon_push_blob(daemon, "other", body_of_functions(30000));
    cli_ok(daemon, "drop", "app", "--build", "all", "--yes");
    daemon_reload(daemon, "{history: {check_every: 5ms}, journal: {fold_after: 0s}}\n");
    daemon_await_maintenance(daemon);
    const char *copy = finish_backup(client, 0);
    daemon_stop(daemon);

    expect_count(store_verify(copy).status, 0);
    file_write(daemon->database, file_read(copy));
    daemon_launch(daemon);
    expect_text(daemon_text(daemon, "app"), wanted);
    expect_count(daemon_get(daemon, "/v1/profiles/other").status, 404);
    daemon_stop(daemon);
}

Test(backup, a_stalled_one_has_the_commits_that_were_only_in_the_log)
{
    check_stalled_backup(true);
}

Test(backup, a_stalled_one_has_none_of_the_later_commits)
{
    check_stalled_backup(false);
}

Test(backup, one_that_a_crash_cuts_off_never_looks_whole)
{
    test_daemon *daemon = daemon_start(NULL);
    add_free_pages(daemon);
    run_result whole = cli_ok(daemon, "backup", "-o", "-");
    process *client = start_stalled_backup(daemon);
    daemon_kill(daemon);
    expect_contains(store_verify(finish_backup(client, 1)).err, "cut short");

    file_write(daemon->database, (blob){whole.out, whole.out_size - 1});
    expect_contains(store_verify(daemon->database).err, "cut short");
    expect_contains(run(daemon->argv).err, "cut short");
}

Test(backup, a_slow_one_gives_way_before_the_log_fills_the_disk)
{
    small_disk disk = small_disk_mount("32m");
    test_daemon *daemon = daemon_start(NULL);
    add_free_pages(daemon);
    daemon_move_to(daemon, disk);
    process *client = start_stalled_backup(daemon);
    while (daemon_stat(daemon, "/store_bytes") < 11 << 20)
        daemon_push(daemon, "app", fragment_of(1));
    daemon_await_log(daemon, "cut off a backup");
    finish_backup(client, 1);
    daemon_stop(daemon);
}
