#include "support/uploads.h"

#include "support/run.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

static void send_all(int descriptor, const char *data, size_t size)
{
    while (size) {
        ssize_t sent = send(descriptor, data, size, MSG_NOSIGNAL);
        if (sent < 0)
            fail_test("send: %s", strerror(errno));
        data += sent;
        size -= (size_t)sent;
    }
}

static int connect_to(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
    if (descriptor < 0 || connect(descriptor, (struct sockaddr *)&address, sizeof address) != 0)
        fail_test("cannot connect to %s: %s", path, strerror(errno));
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return descriptor;
}

upload upload_begin(const char *socket_path, const char *profile, blob body, size_t count)
{
    const char *head = format("POST /v1/profiles/%s/fragments HTTP/1.1\r\nHost: localhost\r\n"
                              "Connection: close\r\nContent-Length: %zu\r\n\r\n",
                              profile, body.size);
    int descriptor = connect_to(socket_path);
    send_all(descriptor, head, strlen(head));
    send_all(descriptor, body.data, count);
    return (upload){descriptor, {body.data + count, body.size - count}};
}

upload connection_begin(const char *socket_path)
{
    return (upload){.descriptor = connect_to(socket_path)};
}

upload download_begin(const char *socket_path, const char *path)
{
    const char *head = format("GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path);
    upload download = connection_begin(socket_path);
    send_all(download.descriptor, head, strlen(head));
    char status[sizeof "HTTP/1.1 200"] = "";
    recv(download.descriptor, status, sizeof status - 1, MSG_PEEK);
    if (strcmp(status, "HTTP/1.1 200") != 0)
        fail_test("%s began with '%s'", path, status);
    return download;
}

bool download_is_whole(upload *download)
{
    static const char last_chunk[] = "\r\n0\r\n\r\n";
    enum { TAIL = sizeof last_chunk - 1, BLOCK = 1 << 16 };
    char bytes[TAIL + BLOCK] = "";
    bool is_whole = false;
    for (ssize_t size;
         !is_whole && (size = recv(download->descriptor, bytes + TAIL, BLOCK, 0)) > 0;) {
        memmove(bytes, bytes + size, TAIL);
        is_whole = memcmp(bytes, last_chunk, TAIL) == 0;
    }
    upload_cut(download);
    return is_whole;
}

void upload_send_rest(upload *push)
{
    send_all(push->descriptor, push->unsent.data, push->unsent.size);
    push->unsent.size = 0;
}

const char *upload_reply(upload *push)
{
    enum { ROOM = 1 << 16 };
    char *reply = keep_new(ROOM + 1);
    if (recv(push->descriptor, reply, ROOM, MSG_WAITALL) < 0 && errno != ECONNRESET)
        fail_test("recv: %s", strerror(errno));
    upload_cut(push);
    return reply;
}

void upload_cut(upload *push)
{
    close(push->descriptor);
    push->descriptor = -1;
}
