/* exchange.h: a request's life on the loop thread, as libmicrohttpd's callbacks drive it.
 *
 * While another thread works on a request, its connection is suspended, and so cannot close. A
 * stream is the exception: its connection runs whenever there are bytes to send. A request is
 * freed when both its connection and its work are done. */
#ifndef PROFHUBD_HTTP_EXCHANGE_H
#define PROFHUBD_HTTP_EXCHANGE_H

#include "daemon/http/transport.h"

enum MHD_Result exchange_step(void *owner, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *data,
                              size_t *size, void **slot);

void exchange_closed(void *owner, struct MHD_Connection *connection, void **slot,
                     enum MHD_RequestTerminationCode reason);

static inline bool exchange_is_out_of_time(const exchange *ex)
{
    enum { DRAIN_SECONDS = 5 };
    return ex->seconds_kept_waiting > DRAIN_SECONDS;
}

/* Call once a second. Adds to a reply that is followed, or ends it. */
void exchange_tick(exchange *ex);

#endif
