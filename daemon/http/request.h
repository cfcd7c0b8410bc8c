/* request.h: one request, as its route sees it.
 *
 * From its dispatch until it is finished, a request belongs to whichever thread has it, and the
 * loop touches only the part marked as the server's. Parameters and headers point into the
 * connection, so they last until the reply starts. */
#ifndef PROFHUBD_HTTP_REQUEST_H
#define PROFHUBD_HTTP_REQUEST_H

#include "daemon/http/stream.h"
#include "daemon/service.h"

#include <sys/queue.h>

typedef struct {
    const char *name;
    const char *value;
} parameter;

typedef struct request request;

/* With the rights of a route that tells of every profile. */
enum { ON_ALL_PROFILES = ALL_RIGHTS + 1 };

typedef struct {
    const char *method;
    const char *path;
    const char *parameters; /* names that each end in a space; a + before it means repeatable */
    lane lane;
    unsigned rights; /* that it needs, if any */
    /* Runs on the loop before the body arrives, and may refuse by setting `why`. May be NULL. */
    void (*prepare)(request *req);
    /* Sets a reply or `why`, and returns true; or hands the request on, and returns false.
     * `db` is the thread's reader in the query and export lanes. */
    bool (*handle)(request *req, database *db);
} route;

struct request {
    service *service;
    const route *route;
    char *profile; /* these two are what the path has for its placeholders, or NULL */
    char *item;
    const char *const *visible_profiles; /* its token's patterns, or NULL */
    const char *known_etags;             /* If-None-Match, or NULL */
    PH_ARRAY(parameter) parameters;
    ph_buffer body;
    int64_t received;
    uint64_t seq; /* the last commit before it came, which its answer must include */
    job job;
    view *awaited; /* set by a handler that is to run again once this view is free */

    void (*commit)(request *req, transaction *batch);
    void *state; /* the route's own */
    void (*free_state)(void *state);

    failure why;
    json_object *nearest; /* names that go with `why`, or NULL */
    json_object *known;   /* the routes or parameters there are, with `why`; or NULL */
    char *reply;
    const ph_buffer *content; /* a whole file in `state`, which a slow reader takes no thread for */
    char etag[72];            /* with its quotes; or empty */
    bool not_modified;
    char allowed[32];       /* the methods that the path takes */
    stream *stream;         /* in the export lane, and for routes on the loop that tick */
    const char *reply_type; /* NULL for JSON */
    char *stream_answer;    /* for the Profhub-Answer header, or NULL */
    /* For a stream that a route on the loop leaves open: adds to it once a second. */
    void (*tick)(request *req);

    /* The server's. */
    struct server *server;
    struct MHD_Connection *connection; /* NULL once it is closed */
    LIST_ENTRY(request) link;
    job wake;
    uint64_t started;
    uint64_t reserved; /* of the bytes in flight */
    uint64_t discarded;
    uint64_t paced_bytes; /* that had come when the next count began */
    uint64_t seconds_slow;
    unsigned seconds_kept_waiting; /* by the client, during a shutdown */
    bool over_tcp;
    bool dispatched;
    bool working;
    bool suspended;
    bool streaming;
};

/* The parameter's value, or NULL. */
const char *request_parameter(const request *req, const char *name);

/* Where the name ends in a route's list of parameters, or NULL. */
const char *parameter_in(const char *list, const char *name);

/* For the loop thread. The header's value, or NULL. */
const char *request_header(const request *req, const char *name);

/* Takes what a parser of proto/values.h returned for a parameter, and refuses the request unless
 * that is NULL. */
bool request_accept(request *req, const char *name, const char *value, const char *expected);

/* These leave *out as it is where the parameter is absent. */
bool request_number(request *req, const char *name, uint64_t *out);
bool request_bounded(request *req, const char *name, uint64_t min, uint64_t max, uint64_t *out);
bool request_size(request *req, const char *name, uint64_t *out);
bool request_switch(request *req, const char *name, bool *out);
bool request_time(request *req, const char *name, int64_t *out);

/* The same for one of some words, which end with NULL: *out is its index. */
bool request_choice(request *req, const char *name, const char *const *words, size_t *out);

/* Checks the name of a profile, build or workload. */
bool request_label(request *req, const char *what, const char *label);

/* Hands the request to the writer, which calls `commit` inside its transaction. The reply or
 * failure that this sets holds if the transaction commits. Returns false, for a handler to return.
 */
bool request_commit(request *req, void (*commit)(request *req, transaction *batch));

/* Takes over `reply`. */
void request_reply(request *req, json_object *reply);

/* Call before the first bytes go to req->stream, which start the reply. A `why` that is set after
 * them cuts the transfer. */
void request_describe_stream(request *req, const char *content_type, json_object *answer);

/* Sends the reply of a request that was handed on; a job for the service's mailbox. */
void request_finish(job *self, void *unused);

#endif
