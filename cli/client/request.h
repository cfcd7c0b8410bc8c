/* request.h: requests to the daemon. */
#ifndef PH_CLI_CLIENT_REQUEST_H
#define PH_CLI_CLIENT_REQUEST_H

#include "base/bytes.h"
#include "cli/client/endpoint.h"

#include <json.h>

typedef struct {
    const ph_invocation *call;
    ph_endpoint endpoint;
    const char *method; /* NULL for GET, or for POST with a body */
    ph_buffer url;
    size_t parameters;
    const ph_buffer *body;
    const char *body_name;
    const char *known_sha256; /* of a file that need not be sent again, or NULL */
    bool not_modified;        /* set once the daemon has said that its reply is that file */
} ph_request;

/* Addresses /v1/RESOURCE, or /v1/profiles/PROFILE[/RESOURCE] if `profile` is not NULL. Reports a
 * socket that cannot be used. Either way, the caller ends with ph_request_clear(). */
ph_exit ph_request_init(ph_request *request, const ph_invocation *call, const char *profile,
                        const char *resource);
void ph_request_clear(ph_request *request);

/* Adds a segment to the path, before any parameter. */
void ph_request_descend(ph_request *request, const char *segment);

void ph_request_add(ph_request *request, const char *name, const char *value);

/* Adds the options given that are not local, but for the one named `except`, which may be NULL. */
void ph_request_forward_options(ph_request *request, const char *except);

/* Makes it a POST of the content of a file, which a refusal of that content names. Both must
 * outlast the request. */
void ph_request_set_body(ph_request *request, const ph_buffer *body, const char *file);

/* A handle for the request that appends the reply to `body`; curl_easy_cleanup() frees it. */
CURL *ph_request_handle(ph_request *request, ph_buffer *body);

/* Has the value of the Profhub-Answer header, with its line end, appended to `answer`. */
void ph_http_keep_answer(CURL *handle, ph_buffer *answer);

/* The reply's status, or 0 if none came. */
long ph_http_status(CURL *handle);

/* Takes the next bytes of a successful reply; returns false to give up. */
typedef bool (*ph_receiver)(void *closure, const char *data, size_t size);

/* The receiver that appends to a ph_buffer. */
bool ph_collect(void *buffer, const char *data, size_t size);

/* These send the request and report any failure but the receiver's own. With --json they also
 * print a refusal as the daemon sent it. */

/* Hands over the body as it comes, and appends the Profhub-Answer header to a non-NULL `answer`. */
ph_exit ph_request_stream(ph_request *request, ph_receiver receive, void *closure,
                          ph_buffer *answer);

/* Shows the reply's warnings. With --json it prints the reply and leaves *reply NULL; otherwise
 * the caller releases *reply with json_object_put(). */
ph_exit ph_request_fetch(ph_request *request, json_object **reply);

/* The same, but leaves the printing to the caller even with --json. */
ph_exit ph_request_ask(ph_request *request, json_object **reply);

/* A whole command that posts its options to that resource, and leaves the reply to `report`. */
ph_exit ph_post_and_report(const ph_invocation *call, const char *profile, const char *resource,
                           ph_exit (*report)(const ph_invocation *call, json_object *reply));

#endif
