/* router.h: finding a request's route, and checking its parameters against the route's table. */
#ifndef PROFHUBD_HTTP_ROUTER_H
#define PROFHUBD_HTTP_ROUTER_H

#include "daemon/http/transport.h"

/* Sets the request's route, profile, item and the numbers of its parameters; or its `why`. */
void route_request(exchange *ex, const char *method, const char *path);

#endif
