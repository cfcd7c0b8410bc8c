/* backup_test.c: copying a store in use, and restoring the copy. */
#include "support/bodies.h"
#include "support/disk.h"
#include "support/lines.h"
#include "support/store.h"

#include <criterion/criterion.h>
#include <glob.h>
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

static bool any_file_matches(const char *pattern)
{
    glob_t found;
    bool any = glob(pattern, 0, NULL, &found) == 0;
    globfree(&found);
    return any;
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

Test(backup, without_space_fails_and_leaves_the_old_copy)
{
    test_daemon *daemon = daemon_start_on_faulty_disk(NULL);
    disk_set_fault(daemon, "full");
    expect_error(daemon_get(daemon, "/v1/backup"), 507, "disk_full", "scratch copy");
    const char *copy = temp_text("copy.db", "old");
    expect_count(cli(daemon, "backup", "-o", copy).status, 1);
    expect_text(file_read(copy).data, "old");
    cr_expect(!any_file_matches(temp_path(".profhub-*")));
    cr_expect(!any_file_matches(temp_path("*scratch*")));
    disk_set_fault(daemon, NULL);
    cli_ok(daemon, "backup", "-o", copy);
    daemon_stop(daemon);
}

Test(backup, a_stalled_one_holds_up_nothing_and_a_crash_leaves_no_file)
{
    test_daemon *daemon = daemon_start("history: {check_every: 5ms}\n");
    daemon_push_blob(daemon, "app", body_of_functions(60000));
    const char *go_on = temp_path("go-on");
    const char *script = "set -o pipefail; \"$@\" | { head -c 1; until [ -e \"$0\" ]; do sleep "
                         "0.02; done; cat >/dev/null; }";
    process *client = process_start(
        args_join(ARGS("bash", "-c", script, go_on), cli_args(daemon, ARGS("backup", "-o", "-"))),
        (blob){0});
    for (unsigned tries = 0; !process_out(client).size;)
        wait_a_little(&tries, "the start of the backup");
    daemon_push(daemon, "app", fragment_of(1));
    struct stat log;
    for (unsigned tries = 0; stat(format("%s-wal", daemon->database), &log) != 0 || log.st_size;)
        wait_a_little(&tries, "the log to be emptied");

    daemon_kill(daemon);
    cr_expect(!any_file_matches(temp_path("*scratch*")));
    temp_text("go-on", "");
    expect_count(process_wait(client).status, 1);

    file_write(format("%s-scratch", daemon->database), blob_of(""));
    daemon_launch(daemon);
    cr_expect(!any_file_matches(temp_path("*scratch*")));
    daemon_stop(daemon);
}
