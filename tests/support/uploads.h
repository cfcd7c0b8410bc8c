/* uploads.h: requests whose bytes move under the test's control, to stall or cut them. */
#ifndef TESTS_SUPPORT_UPLOADS_H
#define TESTS_SUPPORT_UPLOADS_H

#include "support/scope.h"

typedef struct {
    int descriptor;
    blob unsent;
} upload;

/* Sends the headers, which announce the whole of `body`, and its first `count` bytes. */
upload upload_begin(const char *socket_path, const char *profile, blob body, size_t count);

/* Sends a GET, and waits for the first byte of the reply without reading any. */
upload download_begin(const char *socket_path, const char *path);

/* Reads the rest. Returns whether the chunked reply came to its end. */
bool download_is_whole(upload *download);

/* Connects, and sends nothing. */
upload connection_begin(const char *socket_path);

void upload_send_rest(upload *push);

/* Reads until the daemon closes the connection, and returns all that it sent. */
const char *upload_reply(upload *push);

void upload_cut(upload *push);

#endif
