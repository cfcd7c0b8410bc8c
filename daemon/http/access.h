/* access.h: whether a request's sender has the rights that its route needs. For the loop thread. */
#ifndef PROFHUBD_HTTP_ACCESS_H
#define PROFHUBD_HTTP_ACCESS_H

#include "daemon/http/transport.h"

/* Goes by the settings now in force. Sets the request's `why` if not, and its `visible_profiles`.
 * It also applies to a request without a route. */
void access_check(exchange *ex);

#endif
