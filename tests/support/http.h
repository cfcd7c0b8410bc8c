/* http.h: one HTTP exchange over a Unix socket. Any thread may call these. */
#ifndef TESTS_SUPPORT_HTTP_H
#define TESTS_SUPPORT_HTTP_H

#include "support/scope.h"

#include <json-c/json.h>

typedef struct {
    const char *method; /* by default POST if there is a body, else GET */
    const char *path;
    blob body;
    const char *const *headers; /* "Name: value", ended by NULL; may be NULL */
} http_request;

typedef struct {
    long status; /* 0 if no whole reply came; then the body says why */
    blob body;
    const char *headers;
    json_object *json; /* NULL unless the reply is application/json */
} http_reply;

/* `socket` may also be a URL such as http://127.0.0.1:7878. */
http_reply http_send(const char *socket, http_request request);

/* NULL if the reply has no such header. */
const char *http_header(http_reply reply, const char *name);

const char *url_escape(const char *text);

/* A port of 127.0.0.1 that is held for this test, so that a server can come and go on it. */
unsigned reserve_port(void);

#endif
