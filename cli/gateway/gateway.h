/* gateway.h: the server on loopback that lends a browser this user's right to ask the daemon.
 *
 * Every local user can connect to it, so only the page's files are free. The page trades a one-time
 * token for the session's secret, which it sends as a header. A cookie would not do: browsers give
 * those to every port of a host. */
#ifndef PH_CLI_GATEWAY_GATEWAY_H
#define PH_CLI_GATEWAY_GATEWAY_H

#include "cli/client/endpoint.h"

#include <stdint.h>

typedef struct ph_gateway ph_gateway;

/* Serves on threads of its own, and raises SIGUSR1 whenever a link has been used. Port 0 is any
 * that is free. Reports a failure, and then returns NULL. */
ph_gateway *ph_gateway_start(const ph_invocation *web, const ph_endpoint *daemon, uint16_t port);

/* A URL that opens the page once, to free(). Any earlier one no longer does. */
char *ph_gateway_new_link(ph_gateway *self);

void ph_gateway_stop(ph_gateway *self);

#endif
