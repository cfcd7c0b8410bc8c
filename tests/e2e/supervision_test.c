/* supervision_test.c: what systemd expects of the daemon, and reloading. */
#include "support/daemon.h"

#include <criterion/criterion.h>
#include <poll.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static const char small[] = "main:10:1\n 1: 10\n";

Test(supervision, a_push_waits_in_an_activated_socket_through_a_restart)
{
    require_tool("systemd-socket-activate");
    test_daemon daemon = {.socket = temp_path("activated.sock")};
    /* The shell keeps the socket open between two daemons, as systemd would. */
    const char *script =
        "serve() { sh -c 'echo $$ >\"$0\"; LISTEN_PID=$$ exec \"$@\"' \"$@\"; }\n"
        "serve \"$@\" && while [ ! -e \"$1.again\" ]; do sleep 0.01; done && serve \"$@\"";
    const char *pid_file = temp_path("pid");
    process *holder =
        process_start(ARGS("systemd-socket-activate", "--listen", daemon.socket, "sh", "-c", script,
                           "sh", pid_file, program_path("profhubd"), "--db", temp_path("store")),
                      (blob){0});
    for (unsigned tries = 0; !file_exists(daemon.socket);)
        wait_a_little(&tries, "the socket");
    daemon_push(&daemon, "app", small);

    pid_t first = (pid_t)strtol(file_read(pid_file).data, NULL, 10);
    cr_assert_eq(kill(first, SIGTERM), 0);
    for (unsigned tries = 0; kill(first, 0) == 0;)
        wait_a_little(&tries, "the daemon to end");
    process *push = process_start(cli_args(&daemon, ARGS("push", "app", "-", "--retry-for", "0")),
                                  blob_of(small));
    sleep_ms(100);
    cr_expect(process_is_running(push));
    temp_text("pid.again", "");
    expect_count(process_wait(push).status, 0);
    expect_text(daemon_text(&daemon, "app"), "main:20:2\n 1: 20\n");

    cr_assert_eq(kill((pid_t)strtol(file_read(pid_file).data, NULL, 10), SIGTERM), 0);
    expect_count(process_wait(holder).status, 0);
    cr_expect(file_exists(daemon.socket));
}

/* "" if none comes in time. */
static const char *next_notice(int fd, int milliseconds)
{
    char *text = keep_new(256);
    if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, milliseconds) == 1)
        cr_assert_gt(recv(fd, text, 255, 0), 0);
    return text;
}

Test(supervision, the_watchdog_is_fed_only_while_the_writer_gets_on)
{
    enum { PATIENCE = PATIENCE_SECONDS * 1000 };
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", temp_path("notify"));
    int notices = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    cr_assert(notices >= 0 && bind(notices, (struct sockaddr *)&address, sizeof address) == 0);
    setenv("NOTIFY_SOCKET", address.sun_path, 1);
    setenv("WATCHDOG_USEC", "400000", 1);
    test_daemon *daemon = daemon_start(NULL);
    expect_text(next_notice(notices, PATIENCE), "READY=1");
    expect_text(next_notice(notices, PATIENCE), "WATCHDOG=1");

    sqlite3 *blocker;
    cr_assert_eq(sqlite3_open(daemon->database, &blocker), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(blocker, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
    process *push = process_start(cli_args(daemon, ARGS("push", "app", "-")), blob_of(small));
    for (unsigned fed = 0; *next_notice(notices, 600); fed++)
        cr_assert_lt(fed, 200, "it is fed although the writer is stuck");
    sqlite3_close(blocker);
    expect_text(next_notice(notices, PATIENCE), "WATCHDOG=1");
    expect_count(process_wait(push).status, 0);

    process_signal(daemon->process, SIGTERM);
    const char *notice;
    while (strcmp(notice = next_notice(notices, PATIENCE), "WATCHDOG=1") == 0)
        continue;
    expect_text(notice, "STOPPING=1");
    expect_count(process_wait(daemon->process).status, 0);
    close(notices);
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

Test(supervision, the_journal_gets_priorities_and_few_refusals)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_stop(daemon);
    daemon->argv = args_join(
        ARGS("sh", "-c", "JOURNAL_STREAM=$(stat -L -c %d:%i /proc/$$/fd/2) exec \"$@\"", "sh"),
        daemon->argv);
    daemon_launch(daemon);
    for (int i = 0; i < 100; i++)
        daemon_try_push(daemon, "app", blob_of("bad\033[2J"), NULL);
    const char *log = process_err(daemon->process).data;
    expect_contains(log, "<6>listening on");
    expect_contains(log, "<4>POST /v1/profiles/{profile}/fragments for app: 400 ");
    cr_expect_leq(occurrences(log, "<4>POST"), 20);
    cr_expect_null(strchr(log, '\033'));
    daemon_stop(daemon);
}

Test(reload, applies_a_good_file_and_survives_a_bad_one)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_reload(daemon, "limits: {body: 10}\nworkers: 77\nlog_level: Debug\n");
    expect_count(daemon_try_push(daemon, "app", blob_of(small), NULL).status, 413);
    daemon_get(daemon, "/healthz");
    expect_contains(process_err(daemon->process).data, "workers changes only with a restart");
    expect_contains(process_err(daemon->process).data, "GET /healthz: 200");

    daemon_reload(daemon, "limits: {body: 1MiB}\nwrokers: 2\n");
    expect_contains(process_err(daemon->process).data, ":2: unknown key 'wrokers'");
    expect_count(daemon_try_push(daemon, "app", blob_of(small), NULL).status, 413);
    daemon_reload(daemon, "");
    daemon_push(daemon, "app", small);
    daemon_stop(daemon);
}
