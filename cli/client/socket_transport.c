/* socket_transport.c: transfers over a Unix socket. Loading libcurl would take several times as
 * long as a whole query.
 *
 * A connection is read even while its request is being sent, and after a send has failed: a daemon
 * that refuses a body in its middle says why, and then hangs up. */
#include "cli/client/transport.h"

#include "cli/client/response.h"
#include "common/clock.h"
#include "common/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { BLOCK_SIZE = 256 << 10, FULL_BACKLOG_RETRY_MS = 10 };

typedef enum { IDLE, CONNECTING, SENDING, AWAITING_CONTINUE, RECEIVING, ENDED } stage;

typedef struct {
    int fd; /* -1 while it is closed */
    stage stage;
    ph_transfer *transfer;
    ph_buffer head;
    uint64_t sent; /* of the head and then the body */
    bool may_send_body;
    int64_t last_active_ms;
    ph_response response;
} connection;

typedef struct {
    struct sockaddr_un address;
    PH_ARRAY(connection *) connections;
    PH_ARRAY(struct pollfd) polled; /* room for each connection */
    char block[BLOCK_SIZE];
} socket_transport;

static void disconnect(connection *self)
{
    if (self->fd >= 0)
        close(self->fd);
    self->fd = -1;
}

static void fail(connection *self, ph_transfer_result result, const char *cause)
{
    self->transfer->result = result;
    self->transfer->cause = cause;
    self->stage = ENDED;
    disconnect(self);
}

static uint64_t request_size(const connection *self)
{
    return self->head.size + (self->transfer->body ? self->transfer->body->size : 0);
}

static void write_head(ph_buffer *head, ph_transfer *transfer)
{
    head->size = 0;
    ph_put_format(head, "%s %s HTTP/1.1\r\nHost: localhost\r\n%s", transfer->method,
                  ph_buffer_text(&transfer->target), ph_buffer_text(&transfer->headers));
    if (transfer->body)
        ph_put_format(head, "Content-Length: %" PRIu64 "\r\n", transfer->body->size);
    if (transfer->continue_timeout_ms)
        ph_put_string(head, "Expect: 100-continue\r\n");
    ph_put_string(head, "\r\n");
    must(!head->failed);
}

/* Returns false if the file fails. */
static bool next_of_body(socket_transport *transport, const ph_body *body, uint64_t offset,
                         struct iovec *out)
{
    if (!body->on_disk) {
        *out = (struct iovec){(char *)ph_body_map(body) + offset, body->size - offset};
        return true;
    }
    ssize_t got = ph_body_read(body, offset, transport->block, BLOCK_SIZE);
    *out = (struct iovec){transport->block, (size_t)got};
    return got >= 0;
}

static void send_some(socket_transport *transport, connection *self)
{
    size_t of_head = MIN(self->sent, self->head.size);
    struct iovec parts[2] = {{self->head.data + of_head, self->head.size - of_head}};
    const ph_body *body = self->may_send_body ? self->transfer->body : NULL;
    if (body && !next_of_body(transport, body, self->sent - of_head, &parts[1])) {
        fail(self, PH_TRANSFER_BODY_UNREADABLE, PH_BODY_READ_FAILURE);
        return;
    }
    ssize_t sent =
        sendmsg(self->fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL);
    if (sent < 0) {
        if (errno == EPIPE || errno == ECONNRESET)
            self->stage = RECEIVING;
        else if (errno != EAGAIN)
            fail(self, PH_TRANSFER_FAILED, strerror(errno));
        return;
    }
    self->sent += (size_t)sent;
    self->last_active_ms = ph_now_ms();
    if (self->sent == request_size(self))
        self->stage = RECEIVING;
    else if (self->sent == self->head.size && !self->may_send_body)
        self->stage = AWAITING_CONTINUE;
}

static void receive_some(socket_transport *transport, connection *self)
{
    ssize_t got = read(self->fd, transport->block, BLOCK_SIZE);
    if (got < 0) {
        if (errno != EAGAIN)
            fail(self, PH_TRANSFER_CONNECTION_LOST, strerror(errno));
        return;
    }
    if (ph_response_read(&self->response, transport->block, (size_t)got)) {
        self->stage = ENDED;
        if (self->transfer->result != PH_TRANSFER_COMPLETE || !self->response.keeps_connection ||
            self->sent != request_size(self))
            disconnect(self);
    }
    /* Only now, since the receiver may have waited long for a pipe. */
    self->last_active_ms = ph_now_ms();
}

static void try_connecting(socket_transport *transport, connection *self)
{
    if (self->fd < 0)
        self->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (self->fd < 0) {
        fail(self, PH_TRANSFER_FAILED, strerror(errno));
    } else if (connect(self->fd, (void *)&transport->address, sizeof transport->address) == 0) {
        ph_widen_send_buffer(self->fd);
        self->stage = SENDING;
    } else if (errno != EAGAIN) {
        fail(self, PH_TRANSFER_UNREACHABLE, strerror(errno));
    }
}

static connection *take_idle(socket_transport *transport)
{
    for (size_t i = 0; i < transport->connections.count; i++) {
        connection *self = transport->connections.items[i];
        if (self->stage != IDLE)
            continue;
        /* The daemon closes a connection that stays idle. */
        if (self->fd >= 0 && poll(&(struct pollfd){.fd = self->fd, .events = POLLIN}, 1, 0) != 0)
            disconnect(self);
        return self;
    }
    connection *added = must_have(calloc(1, sizeof *added));
    added->fd = -1;
    PH_APPEND(&transport->connections, added);
    PH_APPEND(&transport->polled, (struct pollfd){0});
    return added;
}

/* `profhub web` passes on what a browser sent. */
static bool fits_request_line(const ph_buffer *target)
{
    for (size_t i = 0; i < target->size; i++) {
        if (target->data[i] <= ' ')
            return false;
    }
    return true;
}

static void start(void *state, ph_transfer *transfer)
{
    socket_transport *transport = state;
    connection *self = take_idle(transport);
    self->stage = self->fd < 0 ? CONNECTING : SENDING;
    self->transfer = transfer;
    self->sent = 0;
    self->may_send_body = !transfer->continue_timeout_ms;
    self->last_active_ms = ph_now_ms();
    write_head(&self->head, transfer);
    ph_response_start(&self->response, transfer);
    if (!fits_request_line(&transfer->target))
        fail(self, PH_TRANSFER_FAILED, "the URL holds a space or a control character");
    if (self->stage == CONNECTING)
        try_connecting(transport, self);
    /* At once, while the body is still in the processor's cache. */
    if (self->stage == SENDING)
        send_some(transport, self);
}

static void serve(socket_transport *transport, connection *self, int events)
{
    if (self->stage == IDLE || self->stage == ENDED)
        return;
    if (self->stage == CONNECTING)
        try_connecting(transport, self);
    if (events & (POLLIN | POLLHUP | POLLERR))
        receive_some(transport, self);
    if (self->stage == SENDING && (events & POLLOUT))
        send_some(transport, self);

    int64_t silent_ms = ph_now_ms() - self->last_active_ms;
    if (self->stage == AWAITING_CONTINUE &&
        (self->response.may_continue || silent_ms >= self->transfer->continue_timeout_ms)) {
        self->may_send_body = true;
        self->stage = SENDING;
    } else if (self->stage != ENDED && silent_ms >= PH_MAX_SILENCE_SECONDS * 1000) {
        fail(self, PH_TRANSFER_TIMED_OUT, strerror(ETIMEDOUT));
    }
}

static ph_transfer *take_ended(socket_transport *transport)
{
    for (size_t i = 0; i < transport->connections.count; i++) {
        connection *self = transport->connections.items[i];
        if (self->stage == ENDED) {
            self->stage = IDLE;
            return self->transfer;
        }
    }
    return NULL;
}

static bool awaits_events(const connection *self)
{
    return self->stage == SENDING || self->stage == AWAITING_CONTINUE || self->stage == RECEIVING;
}

static ph_transfer *advance(void *state, int wait_ms)
{
    socket_transport *transport = state;
    ph_transfer *ended = take_ended(transport);
    if (ended)
        return ended;
    /* poll() refuses more entries than the limit on open files, even unused ones. */
    struct pollfd *polled = transport->polled.items;
    size_t count = 0;
    for (size_t i = 0; i < transport->connections.count; i++) {
        const connection *self = transport->connections.items[i];
        if (awaits_events(self))
            polled[count++] = (struct pollfd){
                .fd = self->fd, .events = self->stage == SENDING ? POLLIN | POLLOUT : POLLIN};
        /* No event tells that the daemon's backlog has room again. */
        if (self->stage == CONNECTING)
            wait_ms = MIN(wait_ms, FULL_BACKLOG_RETRY_MS);
    }
    if (poll(polled, count, wait_ms) < 0 && errno == EINTR)
        return NULL;
    for (size_t i = 0; i < transport->connections.count; i++) {
        connection *self = transport->connections.items[i];
        serve(transport, self, awaits_events(self) ? (polled++)->revents : 0);
    }
    return take_ended(transport);
}

static void *open_transport(const ph_endpoint *endpoint)
{
    socket_transport *transport = must_have(calloc(1, sizeof *transport));
    transport->address.sun_family = AF_UNIX;
    strncpy(transport->address.sun_path, endpoint->name, sizeof transport->address.sun_path - 1);
    return transport;
}

static void close_transport(void *state)
{
    socket_transport *transport = state;
    for (size_t i = 0; i < transport->connections.count; i++) {
        connection *self = transport->connections.items[i];
        disconnect(self);
        ph_buffer_clear(&self->head);
        ph_response_clear(&self->response);
        free(self);
    }
    free((void *)transport->connections.items);
    free(transport->polled.items);
    free(transport);
}

const ph_transport_driver ph_socket_driver = {open_transport, close_transport, start, advance};
