/* transport_test.c: the HTTP server alone, with the test as its client and its worker. */
#include "daemon/fixture.h"
#include "daemon/http/server.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static const ph_parameter parameters[] = {{.name = "name"}, {.name = "bare"}, {0}};
static const ph_route route = {.method = "GET", .path = "/file", .parameters = parameters};
static const ph_route *const routes[] = {&route};

static void begin(void *closure, request *req)
{
    (void)closure;
    req->reply_type = "text/plain";
}

static bool hand_over(void *taken, request *req)
{
    request_allow_streaming(req);
    *(request **)taken = req;
    return false;
}

static void note_reply(void *closure, const request *req, failure_code code, uint64_t started)
{
    (void)closure;
    (void)req;
    (void)code;
    (void)started;
}

static int connect_and_send(const char *path, const char *text)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int client = socket(AF_UNIX, SOCK_STREAM, 0);
    cr_assert(client >= 0 && connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    cr_assert_eq(write(client, text, strlen(text)), (ssize_t)strlen(text));
    return client;
}

Test(transport, a_worker_keeps_the_parameters_after_its_client_has_left, .timeout = 60)
{
    signal(SIGPIPE, SIG_IGN);
    config settings;
    config_set_defaults(&settings);
    live_config live = &settings;
    uv_loop_t loop;
    cr_assert_eq(uv_loop_init(&loop), 0);
    failure why;
    listener listening;
    cr_assert(listener_open(&listening, temp_path("socket"), &why), "%s", why.error.message);
    stats counted;
    stats_init(&counted);
    mailbox box = {0};
    mailbox_open(&box, &loop);
    request *req = NULL;
    const http_app app = {routes, 1, begin, hand_over, note_reply, .closure = (void *)&req};
    server serving = {app, &live, &counted, &listening, .mailbox = &box};
    cr_assert(server_start(&serving, &loop, &why), "%s", why.error.message);

    int client = connect_and_send(listening.path,
                                  "GET /file?name=main&bare HTTP/1.1\r\nHost: localhost\r\n\r\n");
    while (!req)
        uv_run(&loop, UV_RUN_ONCE);
    close(client);
    while (counted.connections) {
        request_write(req, "x", 1);
        uv_run(&loop, UV_RUN_ONCE);
    }
    cr_expect_not(request_write(req, "x", 1));
    expect_text(request_parameter(req, "name"), "main");
    expect_text(request_parameter(req, "bare"), "");

    request_finish(req);
    server_drain(&serving);
    uv_run(&loop, UV_RUN_DEFAULT);
    server_stop(&serving);
    mailbox_close(&box);
    uv_run(&loop, UV_RUN_DEFAULT);
    cr_expect_eq(uv_loop_close(&loop), 0);
    stats_destroy(&counted);
    config_free(&settings);
}
