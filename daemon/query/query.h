/* query.h: what every question about a selection starts and ends with. */
#ifndef PROFHUBD_QUERY_QUERY_H
#define PROFHUBD_QUERY_QUERY_H

#include "daemon/http/request.h"

/* The parameter `lookup`: what becomes of a name that is no function's. */
typedef enum {
    LOOKUP_EXACT,
    LOOKUP_SUGGEST, /* offers near names, and accepts ns::f without its parameters */
    LOOKUP_COMPLETE /* also accepts any name without its namespace or parameters */
} lookup_mode;

typedef struct {
    request *req;
    lease lease;
    lease base; /* after query_open_with_base() */
    const ph_profile *profile;
    ph_profile with_calls; /* what `profile` is, WITH_ESTIMATED_CALLS */
    json_object *reply;    /* has "seq", "selection" and "warnings" */
    json_object *warnings; /* its member */
    size_t top;
    bool demangles;
    lookup_mode lookup;
    unsigned nearest_searches;
} query;

enum { ALL_ROWS = 0, DEFAULT_ROWS = 20 };

/* A bit for query_open(), beside the extras of merged.h. */
enum { EVEN_IF_EMPTY = ALL_EXTRAS + 1 };

bool query_read_selection(request *req, ph_selection *selection);

/* Reads the selection and `top`, and leases the merged profile. After a failure, which sets the
 * request's `why` or `awaited`, there is nothing to close. */
bool query_open(query *q, request *req, database *db, size_t default_top, unsigned options);

/* The same, and also leases what the base_ parameters select, as the reply's "base_selection". */
bool query_open_with_base(query *q, request *req, database *db, size_t default_top);

/* Makes q->reply the request's reply, unless it has failed. */
void query_close(query *q);

/* Opens, lets `answer` add to the reply, and closes. Returns true, as a route's handler does. */
bool query_run(request *req, database *db, size_t default_top, void (*answer)(query *q));

/* The same, where the calls that control-flow graphs tell of count too. */
bool query_run_with_calls(request *req, database *db, size_t default_top, void (*answer)(query *q));

/* Takes the result of a library call that was given query_error(). */
bool query_check(query *q, ph_status status);

static inline ph_error *query_error(query *q)
{
    return &q->req->why.error;
}

/* With the thresholds that the request gives in place of its own. */
bool query_summary(query *q, ph_summary *out);

#define TEXT_FILE "text/plain; charset=utf-8"
#define BINARY_FILE "application/octet-stream"

/* In the export lane: makes the reply so far a header, before stream_write() sends the body. */
void query_start_file(query *q, const char *content_type);

/* A parameter's value; fails without one. */
const char *query_require(query *q, const char *name);

#endif
