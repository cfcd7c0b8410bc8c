/* query.h: what an answer works with: a profile, the parameters and the reply so far.
 *
 * The host is the program that has the profile: the daemon for a selection, or the client for
 * files. */
#ifndef PH_ANSWERS_QUERY_H
#define PH_ANSWERS_QUERY_H

#include "proto/parameters.h"

#include <profhub/query.h>

typedef struct query query;
struct function_place;

/* All but `summary` may be NULL. Those that fail set the query's `why`. */
typedef struct {
    bool (*summary)(query *q, ph_summary *out);

    /* For a host that gives the library's results faster. */
    bool (*rank_candidates)(query *q, const char *caller, ph_call_list *out);
    bool (*list_hot)(query *q, uint64_t hot_threshold, ph_hot_list *out);

    /* Around each library call, for a host that limits memory. */
    void (*begin_metering)(void);
    ph_status (*end_metering)(ph_status status);

    /* For a host that sends rows as they come. */
    json_object *(*append_row)(query *q, json_object *array);

    /* For a host with a store: source lines, as places.h describes, and control-flow graphs. */
    bool (*has_places)(query *q);
    void (*find_places)(query *q, struct function_place *functions, size_t count);
    bool (*has_graph)(query *q, uint64_t guid);
} query_host;

struct query {
    /* The host sets these before query_begin(). */
    const query_host *host;
    void *host_state;
    const parameter_list *parameters;
    failure *why;
    json_object **nearest; /* gets the names that go with `why` */

    /* And these before the answer. */
    const ph_profile *profile;
    ph_name_index *names;

    json_object *reply;    /* starts with "seq", "selection" and "warnings" */
    json_object *warnings; /* its member */
    char *svg;             /* set by an answer in place of the JSON; the host frees it */
    size_t top;
    ph_lookup_options lookup;
    unsigned nearest_searches;
    bool has_rows;
};

/* Starts the reply, and reads the parameters that all queries have. A `default_top` of 0 is all
 * rows. Whatever this returns, call query_end(). */
bool query_begin(query *q, size_t default_top);
void query_end(query *q);

/* Adds "warnings" to the reply, once the host has described the selection. */
void query_put_warnings(query *q);

static inline ph_error *query_error(query *q)
{
    return &q->why->error;
}

#define QUERY_METERED(q, call) (query_begin_call(q), query_end_call(q, call))
void query_begin_call(const query *q);
ph_status query_end_call(const query *q, ph_status status);

/* Makes a library call that is given query_error(), within the memory that the request may have.
 * If other jobs have that memory, the call fails and the whole answer runs again later. */
#define query_check(q, call) succeeded((q)->why, QUERY_METERED(q, call), FAIL_BAD_PARAMETER)

/* The same for a call that returns false if it is out of memory. */
#define query_allocated(q, call)                                                                   \
    query_conclude_allocation(q, QUERY_METERED(q, (call) ? PH_OK : PH_ENOMEM))
bool query_conclude_allocation(query *q, ph_status status);

/* append_object() for an array that grows with the profile, and is the last member of the reply so
 * far. Give all warnings first. The daemon encodes and frees the earlier rows and members, and may
 * return NULL, which the functions of json.h accept. */
json_object *append_row(query *q, json_object *array);

/* A ph_warning_sink for a query. */
void query_warn(void *q, const char *warning);

/* With the thresholds that the request gives in place of its own. */
bool query_summary(query *q, ph_summary *out);

/* Returns the subject, to free(), for a function or context as the request has named it. Or refuses
 * the request, with any nearest names, and returns NULL. */
char *query_lookup(query *q, const char *given);

/* The same, but refuses a context, in the name of that parameter. */
char *query_lookup_function(query *q, const char *parameter_name, const char *given);

#endif
