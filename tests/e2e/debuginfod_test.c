/* debuginfod_test.c: fetching binaries from a real debuginfod, and from servers that misbehave. */
#include "support/binaries.h"
#include "support/sampled.h"

#include <criterion/criterion.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ID "aa11223344556677"
#define OTHER_ID "bb11223344556677"

/* No request may leave this machine through a proxy. */
static test_daemon *start_asking(unsigned port, const char *more, const char *other_settings)
{
    setenv("no_proxy", "*", 1);
    return daemon_start(format("debuginfod: {servers: [\"http://127.0.0.1:%u\"], %s}\n%s", port,
                               more, other_settings));
}

static process *start_debuginfod(unsigned port, const char *directory)
{
    require_tool("debuginfod");
    process *server = process_start(
        ARGS("env", "-u", "DEBUGINFOD_URLS", format("LD_PRELOAD=%s", LOOPBACK_ONLY), "debuginfod",
             "-vv", "-c1", "-d:memory:", format("-p%u", port), "-F", directory),
        (blob){0});
    for (unsigned tries = 0; !strstr(process_err(server).data, "started http server");)
        wait_a_little(&tries, "debuginfod");
    const char *sockets = run_ok(ARGS("sh", "-c", "cat /proc/net/tcp*")).out;
    cr_assert(strstr(sockets, format(" 0100007F:%04X 00000000:0000 0A", port)) &&
                  !strstr(sockets, format("00000000:%04X ", port)),
              "debuginfod does not listen on loopback alone");
    return server;
}

Test(debuginfod, a_binary_is_fetched_once_a_server_has_it)
{
    require_tool("llvm-profgen-22");
    const char *app = binary_build("served/app", ID);
    const char *whole = binary_build("served/whole", OTHER_ID);
    unsigned port = reserve_port();
    test_daemon *daemon = start_asking(port, "", "");
    push_addresses(daemon, "app?build=1", app, ID);
    daemon_await_log(daemon, "app: cannot fetch app with build id " ID " from debuginfod");

    split_debug_file(app);
    process *server = start_debuginfod(port, temp_path("served"));
    daemon_await_stat(daemon, "/binaries", 1);
    expect_contains(daemon_text(daemon, "app"), "main:");
    push_addresses(daemon, "whole?build=1", whole, OTHER_ID);
    daemon_await_stat(daemon, "/binaries", 2);
    expect_contains(stored_binaries(daemon), sha256_of(file_read(whole)));
    push_addresses(daemon, "unknown?build=1", whole, "cc11");
    daemon_await_log(daemon, "no server has its executable. The next try is in 2 s");
    cli_ok(daemon, "verify");
    daemon_stop(daemon);
    cr_expect_not(file_exists(format("%s-debuginfod", daemon->database)));
    cr_expect_not(file_exists(format("%s/debuginfod_client", getenv("XDG_CACHE_HOME"))));
    process_signal(server, SIGKILL);
    process_wait(server);
}

/* Answers every request with one file, or without one stays silent. */
typedef struct {
    unsigned port;
    int listener;
    blob file;
    atomic_uint requests;
    pthread_t thread;
} mock_server;

static void *serve(void *argument)
{
    mock_server *self = argument;
    for (int client; (client = accept4(self->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;
         close(client)) {
        char request[4096];
        if (read(client, request, sizeof request) <= 0)
            continue;
        self->requests++;
        const char *head = format("HTTP/1.1 200 OK\r\nConnection: close\r\n"
                                  "Content-Length: %zu\r\n\r\n",
                                  self->file.size);
        if (self->file.size && send(client, head, strlen(head), MSG_NOSIGNAL) > 0)
            send(client, self->file.data, self->file.size, MSG_NOSIGNAL);
        while (read(client, request, sizeof request) > 0)
            continue;
    }
    return NULL;
}

static mock_server *mock_start(blob file)
{
    mock_server *self = keep_new(sizeof *self);
    self->port = reserve_port();
    self->file = file;
    self->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in at = {.sin_family = AF_INET,
                             .sin_port = htons((uint16_t)self->port),
                             .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    cr_assert(self->listener >= 0 &&
              !setsockopt(self->listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) &&
              !bind(self->listener, (struct sockaddr *)&at, sizeof at) &&
              !listen(self->listener, 4) && !pthread_create(&self->thread, NULL, serve, self));
    return self;
}

static void mock_stop(mock_server *self)
{
    shutdown(self->listener, SHUT_RDWR);
    pthread_join(self->thread, NULL);
    close(self->listener);
}

Test(debuginfod, a_wrong_or_oversized_file_is_not_stored)
{
    const char *app = binary_build("app", ID);
    mock_server *server = mock_start(file_read(binary_build("other", OTHER_ID)));
    test_daemon *daemon = start_asking(server->port, "", "");
    push_addresses(daemon, "app?build=1", app, ID);
    daemon_await_log(daemon, OTHER_ID);
    expect_count(daemon_stat(daemon, "/binaries_bytes"), 0);
    daemon_stop(daemon);

    daemon = start_asking(server->port, "", "limits: {binary: 1KiB}\n");
    push_addresses(daemon, "app?build=1", app, OTHER_ID);
    daemon_await_log(daemon, "limits.binary,");
    expect_count(daemon_stat(daemon, "/binaries_bytes"), 0);
    daemon_stop(daemon);
    mock_stop(server);
}

Test(debuginfod, a_silent_server_holds_up_neither_pushes_nor_the_stop)
{
    const char *app = binary_build("app", ID);
    mock_server *server = mock_start((blob){0});
    test_daemon *daemon = start_asking(server->port, "timeout: 1s", "");
    push_addresses(daemon, "app?build=1", app, ID);
    daemon_await_log(daemon, "debuginfod.timeout");
    daemon_stop(daemon);

    unsigned before = server->requests;
    daemon = start_asking(server->port, "timeout: 1d", "");
    push_addresses(daemon, "app?build=1", app, ID);
    for (unsigned tries = 0; server->requests == before;)
        wait_a_little(&tries, "a request");
    cli_ok(daemon, "push-binary", "app", app);
    time_t started = time(NULL);
    daemon_stop(daemon);
    /* libdebuginfod by itself gives up after 90 seconds. */
    cr_expect_lt(time(NULL) - started, 60);
    cr_expect_not(file_exists(format("%s-debuginfod", daemon->database)));
    mock_stop(server);
}

Test(debuginfod, the_environment_has_no_say)
{
    const char *app = binary_build("app", ID);
    mock_server *inherited = mock_start(file_read(app));
    mock_server *named = mock_start(file_read(app));
    setenv("DEBUGINFOD_URLS", format("http://127.0.0.1:%u", inherited->port), 1);
    setenv("DEBUGINFOD_CACHE_PATH", temp_path("cache"), 1);
    setenv("DEBUGINFOD_MAXSIZE", "1", 1);
    test_daemon *asking = start_asking(named->port, "", "");
    test_daemon *by_default = daemon_start(NULL);
    push_addresses(by_default, "app?build=1", app, ID);
    push_addresses(asking, "app?build=1", app, ID);
    daemon_await_stat(asking, "/binaries", 1);
    daemon_stop(asking);
    daemon_stop(by_default);
    expect_count(inherited->requests, 0);
    cr_expect_not(file_exists(temp_path("cache")));
    mock_stop(named);
    mock_stop(inherited);
}
