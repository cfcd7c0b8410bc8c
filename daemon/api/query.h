/* query.h: what the `answer` stage of an endpoint works with: a merged selection and its reply. */
#ifndef PROFHUBD_API_QUERY_H
#define PROFHUBD_API_QUERY_H

#include "daemon/api/endpoint.h"
#include "daemon/runtime/meter.h"

#include <profhub/query.h>

typedef struct query {
    api_call *call;
    request *req;
    const ph_profile *profile;
    const struct plan *plan; /* the windows that it was merged from */
    struct merged *merged;   /* what holds the profile */
    struct merged *base;     /* WITH_BASE */
    uint64_t seq;            /* the last commit that the profile includes */
    json_object *reply;      /* has "seq", "selection" and "warnings" */
    json_object *warnings;   /* its member */
    struct row_writer *rows;
    size_t top;
    ph_lookup_options lookup;
    unsigned nearest_searches;
} query;

/* Merges the request's selection, lets the endpoint answer, and sets the reply or a refusal. If
 * another thread is merging that selection, this returns its view, for view_await(); else NULL.
 * An endpoint that sets the request's `reply` itself replaces the JSON. */
struct view *query_run(api_call *call, const endpoint *answering);

static inline ph_error *query_error(query *q)
{
    return &q->req->why.error;
}

/* Makes a library call that is given query_error(), within the memory that the request may have.
 * If other jobs have that memory, the call fails and the whole answer runs again later. */
#define query_check(q, call) succeeded(&(q)->req->why, METERED(call), FAIL_BAD_PARAMETER)

/* The same for a call that returns false if it is out of memory. */
#define query_allocated(q, call) query_conclude_allocation(q, METERED((call) ? PH_OK : PH_ENOMEM))
bool query_conclude_allocation(query *q, ph_status status);

/* append_object() for an array that grows with the profile, and is the last member of the reply so
 * far. Give all warnings first. See rows_append(). */
json_object *append_row(query *q, json_object *array);

/* A ph_sink that sends a file as the query's reply. */
bool query_write(void *q, const void *data, size_t size);

/* A ph_warning_sink for a query. */
void query_warn(void *q, const char *warning);

/* With the thresholds that the request gives in place of its own. */
bool query_summary(query *q, ph_summary *out);

/* Returns the subject, to free(), for a function or context as the request has named it. Or refuses
 * the request, with any nearest names, and returns NULL. */
char *query_lookup(query *q, const char *given);

/* The same, but refuses a context, in the name of that parameter. */
char *query_lookup_function(query *q, const char *parameter_name, const char *given);

/* Whether the selection has too few samples to tell what is cold. If so, sets *sampled to them in
 * words. */
bool query_is_thin(const query *q, const char **sampled);

/* Before a new file is made, for a call that needs WITHOUT_OUTLIERS: refuses also the outliers that
 * only the whole list of fragments shows. False after a refusal. */
bool query_rule_out_outliers(query *q);

/* The files that were exported from the selection, and the size of the largest that may stay. */
struct export_cache *query_exports(const query *q);
uint64_t query_export_budget(const query *q);

#define TEXT_FILE "text/plain; charset=utf-8"
#define BINARY_FILE "application/octet-stream"

/* For a reply that is a file: sets its type, and sends `answer` in a header. Call it before
 * query_write(). */
void describe_file(request *req, const char *content_type, json_object *answer);

#endif
