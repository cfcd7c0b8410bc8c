/* uploads.h: pushes whose bytes are sent under the test's control, to stall or cut them. */
#ifndef TESTS_SUPPORT_UPLOADS_H
#define TESTS_SUPPORT_UPLOADS_H

#include "support/scope.h"

typedef struct {
    int descriptor;
    blob unsent;
} upload;

/* Sends the headers, which announce the whole of `body`, and its first `count` bytes. */
upload upload_begin(const char *socket_path, const char *profile, blob body, size_t count);

void upload_send_rest(upload *push);

/* Reads until the daemon closes the connection, and returns all that it sent. */
const char *upload_reply(upload *push);

void upload_cut(upload *push);

#endif
