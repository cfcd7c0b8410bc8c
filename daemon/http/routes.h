/* routes.h: which route a request is for. */
#ifndef PROFHUBD_HTTP_ROUTES_H
#define PROFHUBD_HTTP_ROUTES_H

#include "daemon/http/request.h"

/* Sets req->route and req->profile, and checks the names of req->parameters; or sets req->why. */
void route_request(request *req, const char *method, const char *path);

#endif
