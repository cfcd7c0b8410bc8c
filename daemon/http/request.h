/* request.h: one request and its reply, as the code behind the transport sees them.
 *
 * From its dispatch until request_finish(), a request belongs to whichever thread has it.
 * Headers point into the connection, so they last only until the reply starts. */
#ifndef PROFHUBD_HTTP_REQUEST_H
#define PROFHUBD_HTTP_REQUEST_H

#include "common/json.h"
#include "proto/parameters.h"

/* A client is slow once the daemon has waited this long for it to move this much. */
enum { SLOW_CLIENT_MS = 2000, SLOW_CLIENT_BYTES = 256 * 1024 };

typedef struct request {
    const ph_route *route; /* NULL if there is none for the path */
    size_t route_index;
    char *profile; /* these two are what the path has for its placeholders, or NULL */
    char *item;
    parameter_list parameters;
    uint8_t *body;
    size_t body_size;
    const char *known_etags;             /* If-None-Match, or NULL */
    const char *const *visible_profiles; /* its token's patterns, or NULL for all */
    const struct config *settings;       /* those in force when it came */
    int64_t received;                    /* in Unix seconds */
    int64_t received_ms;
    unsigned flow; /* for jobs, so that a flood on one profile does not hold up the others */
    void *context; /* the http_app's own */

    failure why;
    const failure *const *refused_parts; /* of a bundle, for the log; the http_app owns them */
    size_t refused_part_count;
    json_object *nearest; /* names that go with `why`, or NULL */
    json_object *known;   /* the routes or parameters there are, with `why`; or NULL */
    char *reply;
    const char *reply_type; /* NULL for JSON */
    const void *content;    /* in place of `reply`: a file that lasts as long as the request */
    size_t content_size;
    char *answer_header; /* for Profhub-Answer, or NULL */
    char etag[72];       /* with its quotes; or empty */
    bool not_modified;

    /* Set these before request_write(), for the sake of slow clients. */
    const void *held; /* what the reply is made from, and other replies may share; or NULL */
    uint64_t held_bytes;
    bool (*may_wait)(struct request *req); /* or NULL. Asked while the client is behind */
    void *wait_closure;
} request;

/* The functions of parameters.h, for a request. The router has checked its parameters. */
#define request_parameter(req, name) parameter_value(&(req)->parameters, name)
#define request_switch(req, name) parameter_switch(&(req)->parameters, name)
#define request_number(req, name, if_absent) parameter_number(&(req)->parameters, name, if_absent)
#define request_time(req, name, if_absent)                                                         \
    ((int64_t)request_number(req, name, (uint64_t)(if_absent)))
#define request_next_value(req, name, at) parameter_next_value(&(req)->parameters, name, at)
#define request_choice(req, name, words, out)                                                      \
    parameter_choice(&(req)->parameters, name, words, out, &(req)->why)
#define request_accept(req, name, value, expected)                                                 \
    parameter_accept(&(req)->why, name, value, expected)

/* Checks the name of a profile, build or workload. */
bool request_label(request *req, const char *what, const char *label);

/* Its `why` for the operator, which for a push also names the file and the sender. */
failure request_refusal(const request *req);

/* Takes over `reply`. */
void request_reply(request *req, json_object *reply);

/* Gives the reply a file's hash as its ETag. False if the client has that file already. */
bool request_tag_reply(request *req, const char *sha256);

/* The rest act on the connection. */

/* For the loop thread. The header's value, or NULL. */
const char *request_header(const request *req, const char *name);

/* Frees the body before the request ends. */
void request_drop_body(request *req);

/* For the loop thread, on dispatch: allows request_write(). */
void request_allow_streaming(request *req);

/* A ph_sink for a request. Its first bytes start the reply, and a `why` that is set after them cuts
 * the transfer. Blocks while the client is behind, but soon gives back the job's slot in its
 * pool, so hold no lock. False once the client has left or has been cut off. */
bool request_write(void *req, const void *data, size_t size);

/* For the loop thread, on dispatch: keeps the reply open, and sends the `reply` that `tick` sets
 * now and once a second. The transport finishes such a request. */
void request_follow(request *req, void (*tick)(void *closure), void *closure);

/* Any thread: sends the reply of a request that was not answered at its dispatch. */
void request_finish(request *req);

#endif
