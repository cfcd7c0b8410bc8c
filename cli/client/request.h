/* request.h: requests to the daemon. */
#ifndef PH_CLI_CLIENT_REQUEST_H
#define PH_CLI_CLIENT_REQUEST_H

#include "base/bytes.h"
#include "cli/client/endpoint.h"

#include <json.h>
#include <stdio.h>

typedef struct {
    const ph_invocation *call;
    ph_endpoint endpoint;
    const ph_route *route;
    size_t operands_in_path;
    ph_buffer target; /* the path and the query */
    size_t parameters;
    const ph_buffer *body;
    const char *body_name;
    const char *known_sha256;     /* of a file that need not be sent again, or NULL */
    bool not_modified;            /* set once the daemon has said that its reply is that file */
    const char *accepted_refusal; /* an error code that counts as an empty reply, or NULL */
    bool is_unreachable;          /* set once no connection could be made */
    ph_buffer local_parameters;   /* in place of the query, if the call has a responder */
} ph_request;

/* The first operands fill the placeholders of the route's path, such as {profile}. Reports a socket
 * that cannot be used. Either way, the caller ends with ph_request_clear(). */
ph_exit ph_request_init(ph_request *request, const ph_invocation *call, const ph_route *route);
void ph_request_clear(ph_request *request);

/* The route must have a parameter of that name. */
void ph_request_add(ph_request *request, const char *name, const char *value);

/* Adds the operands and options that are parameters of the route, but for the one named `except`,
 * which may be NULL. */
void ph_request_add_arguments(ph_request *request, const char *except);

/* Sends the content of a file. If the daemon refuses that content, the message names `file`. Both
 * must outlast the request. */
void ph_request_set_body(ph_request *request, const ph_buffer *body, const char *file);

/* Gives the transfer this method and target, no headers, and no body. */
void ph_request_prepare(const ph_request *request, ph_transfer *transfer);

/* Adds a parameter of the route to a prepared transfer alone. */
void ph_request_add_to(const ph_request *request, ph_transfer *transfer, const char *name,
                       const char *value);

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

/* A whole command: sends its arguments to the route, and has `print` show the reply unless --json
 * was given. */
ph_exit ph_request_and_print(const ph_invocation *call, const ph_route *route,
                             void (*print)(json_object *reply));

/* The same for a command whose exit status depends on the reply. `report` also handles --json. */
ph_exit ph_request_and_report(const ph_invocation *call,
                              ph_exit (*report)(const ph_invocation *call, json_object *reply));

#endif
