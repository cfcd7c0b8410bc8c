/* upload.h: taking in a request's body, within the limits. For the loop thread. */
#ifndef PROFHUBD_HTTP_UPLOAD_H
#define PROFHUBD_HTTP_UPLOAD_H

#include "daemon/http/transport.h"

/* Admits the declared body, or sets the request's `why`. Returns whether a refusal
 * should go out without waiting for the body. */
bool upload_begin(exchange *ex);

/* Keeps the bytes or, once the request is refused, drops them. False to hang up. */
bool upload_take(exchange *ex, const char *data, size_t size);

/* Gives back the request's share of the bytes in flight. May be repeated. */
void upload_release(exchange *ex);

#endif
