/* response.h: a finished request's status, headers and body. */
#ifndef PROFHUBD_HTTP_RESPONSE_H
#define PROFHUBD_HTTP_RESPONSE_H

#include "daemon/http/transport.h"

enum MHD_Result response_send(exchange *ex);

/* A suspended connection neither times out nor closes. Resuming may be repeated. */
void connection_suspend(exchange *ex);
void connection_resume(exchange *ex);

#endif
