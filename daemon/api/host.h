/* host.h: what the daemon gives an answer: its cache, meter, stream of rows and store. */
#ifndef PROFHUBD_API_HOST_H
#define PROFHUBD_API_HOST_H

#include "daemon/api/query.h"

/* Its state is a served_query. */
extern const query_host daemon_host;

#endif
