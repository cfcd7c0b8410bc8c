/* relay.h: passing one GET request on to the daemon, and its reply back as it comes. */
#ifndef PH_CLI_GATEWAY_RELAY_H
#define PH_CLI_GATEWAY_RELAY_H

#include "cli/client/endpoint.h"

#include <microhttpd.h>
#include <stdatomic.h>

/* `target` is a path with its query, as the browser sent it. Waits for the reply's head, and gives
 * up once *stopping is set. Without a reply it returns NULL, and *why is a sentence to free(). */
struct MHD_Response *ph_relay(const ph_endpoint *daemon, const char *target,
                              const atomic_bool *stopping, unsigned *status, char **why);

#endif
