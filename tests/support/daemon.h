/* daemon.h: the real profhubd, on a socket and store in the test's directory. */
#ifndef TESTS_SUPPORT_DAEMON_H
#define TESTS_SUPPORT_DAEMON_H

#include "support/expect.h"
#include "support/files.h"
#include "support/run.h"

typedef struct {
    const char *socket;
    const char *database;
    const char *const *argv;
    process *process;
} test_daemon;

/* Starts one with an empty store and waits until it answers. `yaml` may be NULL. */
test_daemon *daemon_start(const char *yaml);

/* Starts `argv` and waits until it answers: again after a stop or kill, or for the first time. */
void daemon_launch(test_daemon *daemon);

/* Sends SIGTERM, and fails the test unless the daemon exits with 0 and without a sanitizer's
 * report. Every test ends with this. */
void daemon_stop(test_daemon *daemon);

void daemon_kill(test_daemon *daemon);
void daemon_restart(test_daemon *daemon);

/* Restarts it with other settings. */
void daemon_configure(test_daemon *daemon, const char *yaml);

/* Sends SIGHUP, and waits for its outcome in the log. NULL leaves the file as it is. */
void daemon_reload(const test_daemon *daemon, const char *yaml);

/* Of its TCP listener. */
const char *daemon_url(const test_daemon *daemon);

/* Writes "certificate", for 127.0.0.1, and "key" in the test's directory. */
void certificate_make(void);

http_reply daemon_get(const test_daemon *daemon, const char *path);

/* `target` is a profile with any parameters: "app" or "app?build=1". */
http_reply daemon_try_push(const test_daemon *daemon, const char *target, blob fragment,
                           const char *const *headers);

/* These fail the test unless the reply is 200. `query` follows /v1/profiles/: "app/hot?top=1". */
json_object *daemon_push(const test_daemon *daemon, const char *target, const char *text);
json_object *daemon_push_blob(const test_daemon *daemon, const char *target, blob fragment);
json_object *daemon_query(const test_daemon *daemon, const char *query);
blob daemon_fetch(const test_daemon *daemon, const char *query);

/* The text export of `target`. */
const char *daemon_text(const test_daemon *daemon, const char *target);

/* One figure of /v1/stats, such as "/queue". */
uint64_t daemon_stat(const test_daemon *daemon, const char *pointer);
void daemon_await_stat(const test_daemon *daemon, const char *pointer, uint64_t value);

void daemon_await_log(const test_daemon *daemon, const char *text);

/* Until a round that began after the call is over. */
void daemon_await_maintenance(const test_daemon *daemon);

/* The command line `profhub --socket SOCKET args...`. */
const char *const *cli_args(const test_daemon *daemon, const char *const *args);

#define cli(daemon, ...) run(cli_args(daemon, ARGS(__VA_ARGS__)))
#define cli_ok(daemon, ...) run_ok(cli_args(daemon, ARGS(__VA_ARGS__)))

#endif
