/* access.h: whether a request's sender has the rights that its route needs. For the loop thread. */
#ifndef PROFHUBD_HTTP_ACCESS_H
#define PROFHUBD_HTTP_ACCESS_H

#include "daemon/http/request.h"

/* Sets req->why if not, and req->visible_profiles. It also applies to a request without a route. */
void access_check(request *req, bool over_tcp);

#endif
