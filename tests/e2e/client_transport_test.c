/* client_transport_test.c: both of the client's transports, against a server that the test plays.
 */
#include "cli/client/transport.h"
#include "support/expect.h"
#include "support/files.h"
#include "support/run.h"

#include <criterion/criterion.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define OK "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}"

typedef enum { OVER_SOCKET, OVER_TCP, KINDS } kind;

typedef struct {
    int listener;
    int fd; /* the connection that was accepted last */
    ph_endpoint endpoint;
    ph_transport *transport;
    ph_transfer transfer;
} server;

static server *serve(kind over)
{
    static server self;
    self = (server){.endpoint.is_url = over == OVER_TCP, .transfer.method = "POST", .fd = -1};
    self.listener = socket(over == OVER_TCP ? AF_INET : AF_UNIX, SOCK_STREAM, 0);
    cr_assert_geq(self.listener, 0);
    if (over == OVER_TCP) {
        struct sockaddr_in at = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        cr_assert_eq(bind(self.listener, (void *)&at, sizeof at), 0);
        cr_assert_eq(getsockname(self.listener, (void *)&at, &(socklen_t){sizeof at}), 0);
        self.endpoint.name = format("http://127.0.0.1:%d", ntohs(at.sin_port));
    } else {
        struct sockaddr_un at = {.sun_family = AF_UNIX};
        self.endpoint.name = format("%s", temp_path("server.sock"));
        strncpy(at.sun_path, self.endpoint.name, sizeof at.sun_path - 1);
        unlink(at.sun_path);
        cr_assert_eq(bind(self.listener, (void *)&at, sizeof at), 0);
    }
    cr_assert_eq(listen(self.listener, 0), 0);
    ph_put_string(&self.transfer.target, "/path?a=b");
    self.transport = ph_transport_open(&self.endpoint);
    return &self;
}

static void stop(server *self)
{
    ph_transport_close(self->transport);
    ph_transfer_clear(&self->transfer);
    close(self->fd);
    close(self->listener);
}

static void await_readable(server *self, int fd)
{
    for (unsigned tries = 0; poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) < 1;) {
        cr_assert_null(ph_transport_advance(self->transport, 0), "%s", self->transfer.cause);
        wait_a_little(&tries, "the client");
    }
}

static const char *next_bytes(server *self)
{
    char bytes[4096];
    await_readable(self, self->fd);
    ssize_t got = read(self->fd, bytes, sizeof bytes);
    cr_assert_gt(got, 0);
    return blob_copy(bytes, (size_t)got).data;
}

static const char *accept_request(server *self)
{
    await_readable(self, self->listener);
    self->fd = accept(self->listener, NULL, NULL);
    return next_bytes(self);
}

static const char *start_request(server *self)
{
    ph_transport_start(self->transport, &self->transfer);
    return accept_request(self);
}

static void say(const server *self, const char *text)
{
    cr_assert_eq(write(self->fd, text, strlen(text)), (ssize_t)strlen(text));
}

static void hang_up(server *self)
{
    close(self->fd);
    self->fd = -1;
}

static ph_transfer_result outcome(server *self)
{
    for (unsigned tries = 0; !ph_transport_advance(self->transport, 0);)
        wait_a_little(&tries, "the end of the transfer");
    return self->transfer.result;
}

static const char *text_of(const ph_buffer *buffer)
{
    return buffer->size ? blob_copy(buffer->data, buffer->size).data : "";
}

Test(client_transport, reads_a_reply_that_comes_byte_by_byte)
{
    for (kind over = 0; over < KINDS; over++) {
        server *self = serve(over);
        expect_contains(start_request(self), "POST /path?a=b HTTP/1.1\r\n");
        for (const char *at = "HTTP/1.1 503 Busy\r\nEmpty:\r\nretry-after: 7\r\n"
                              "Profhub-Answer: {\"a\": 1}\r\nTransfer-Encoding: chunked\r\n\r\n"
                              "2\r\nab\r\n1\r\nc\r\n0\r\n\r\n";
             *at; at++) {
            cr_assert_null(ph_transport_advance(self->transport, 0));
            say(self, format("%c", *at));
        }
        cr_expect_eq(outcome(self), PH_TRANSFER_COMPLETE);
        cr_expect_eq(self->transfer.status, PH_HTTP_BUSY);
        cr_expect_eq(self->transfer.retry_after_seconds, 7);
        expect_text(text_of(&self->transfer.answer), "{\"a\": 1}");
        expect_text(text_of(&self->transfer.reply), "abc");
        stop(self);
    }
}

Test(client_transport, tells_a_whole_reply_from_a_broken_one)
{
    static const struct {
        const char *reply;
        ph_transfer_result result;
    } cases[] = {
        {"HTTP/1.1 200 OK\r\n\r\nends with the connection", PH_TRANSFER_COMPLETE},
        {"HTTP/1.1 304 Not Modified\r\nContent-Length: 9\r\n\r\n", PH_TRANSFER_COMPLETE},
        {"", PH_TRANSFER_CONNECTION_LOST},
        {"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort", PH_TRANSFER_CONNECTION_LOST},
        {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n",
         PH_TRANSFER_CONNECTION_LOST},
        {"another protocol\r\n\r\n", PH_TRANSFER_FAILED},
    };
    for (kind over = 0; over < KINDS; over++) {
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
            server *self = serve(over);
            start_request(self);
            say(self, cases[i].reply);
            hang_up(self);
            cr_expect_eq(outcome(self), cases[i].result, "%d: %s", over, cases[i].reply);
            stop(self);
        }
    }
}

Test(client_transport, holds_the_body_until_it_may_continue_or_has_waited_enough)
{
    const ph_body body = {.size = 7, .memory.data = (uint8_t *)"samples"};
    for (kind over = 0; over < KINDS; over++) {
        server *self = serve(over);
        self->transfer.body = &body;
        self->transfer.continue_timeout_ms = 2 * PATIENCE_SECONDS * 1000;
        expect_contains(start_request(self), "Expect: 100-continue\r\n");
        ph_transport_advance(self->transport, 10);
        cr_expect_eq(recv(self->fd, &(char){0}, 1, MSG_DONTWAIT), -1);
        say(self, "HTTP/1.1 100 Continue\r\n\r\n");
        expect_text(next_bytes(self), "samples");
        say(self, OK);
        cr_expect_eq(outcome(self), PH_TRANSFER_COMPLETE);

        self->transfer.continue_timeout_ms = 1;
        ph_transport_start(self->transport, &self->transfer);
        while (!strstr(next_bytes(self), "samples"))
            continue;
        say(self, OK);
        cr_expect_eq(outcome(self), PH_TRANSFER_COMPLETE);
        stop(self);
    }
}

Test(client_transport, replaces_a_connection_that_was_closed_while_idle)
{
    for (kind over = 0; over < KINDS; over++) {
        server *self = serve(over);
        for (int i = 0; i < 2; i++) {
            start_request(self);
            say(self, OK);
            cr_expect_eq(outcome(self), PH_TRANSFER_COMPLETE);
            expect_text(text_of(&self->transfer.reply), "{}");
            hang_up(self);
        }
        stop(self);
    }
}

static const char *load_large_file(ph_body *body)
{
    const char *path = temp_text("large", "");
    cr_assert_eq(truncate(path, 64 << 20), 0);
    cr_assert_null(ph_body_load(body, path));
    return path;
}

Test(client_transport, notices_a_file_that_shrinks)
{
    for (kind over = 0; over < KINDS; over++) {
        server *self = serve(over);
        ph_body body = {0};
        const char *path = load_large_file(&body);
        self->transfer.body = &body;
        self->transfer.continue_timeout_ms = 1000;
        start_request(self);
        cr_assert_eq(truncate(path, 10), 0);
        say(self, "HTTP/1.1 100 Continue\r\n\r\n");
        cr_expect_eq(outcome(self), PH_TRANSFER_BODY_UNREADABLE);
        stop(self);
        ph_body_clear(&body);
    }
}

Test(client_transport, reads_a_refusal_in_the_middle_of_a_body_from_the_socket)
{
    server *self = serve(OVER_SOCKET);
    ph_body body = {0};
    load_large_file(&body);
    self->transfer.body = &body;
    start_request(self);
    say(self, "HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\nno");
    hang_up(self);
    cr_expect_eq(outcome(self), PH_TRANSFER_COMPLETE);
    expect_text(text_of(&self->transfer.reply), "no");
    stop(self);
    ph_body_clear(&body);
}

Test(client_transport, waits_while_the_backlog_of_the_socket_is_full)
{
    server *self = serve(OVER_SOCKET);
    ph_transfer second = {.method = "GET"};
    ph_put_string(&second.target, "/second");
    ph_transport_start(self->transport, &self->transfer);
    ph_transport_start(self->transport, &second);
    cr_assert_null(ph_transport_advance(self->transport, 0));
    accept_request(self);
    say(self, OK);
    cr_expect_eq(outcome(self), PH_TRANSFER_COMPLETE);
    hang_up(self);
    expect_contains(accept_request(self), "GET /second ");
    stop(self);
    ph_transfer_clear(&second);
}

Test(client_transport, goes_on_after_more_transfers_than_files_may_be_open)
{
    enum { MAX_FILES = 64 };
    server *self = serve(OVER_SOCKET);
    start_request(self);
    struct rlimit before;
    cr_assert_eq(getrlimit(RLIMIT_NOFILE, &before), 0);
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){MAX_FILES, before.rlim_max}), 0);
    ph_transfer *others = calloc(MAX_FILES, sizeof *others);
    cr_assert_not_null(others);
    for (size_t i = 0; i < MAX_FILES; i++) {
        others[i].method = "GET";
        ph_transport_start(self->transport, &others[i]);
    }
    while (ph_transport_advance(self->transport, 0))
        continue;
    say(self, OK);
    const ph_transfer *ended = ph_transport_advance(self->transport, 0);
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &before), 0);
    cr_expect_eq(ended, &self->transfer);
    cr_expect_eq(self->transfer.result, PH_TRANSFER_COMPLETE);
    cr_expect_eq(others[MAX_FILES - 1].result, PH_TRANSFER_FAILED);
    stop(self);
    for (size_t i = 0; i < MAX_FILES; i++)
        ph_transfer_clear(&others[i]);
    free(others);
}
