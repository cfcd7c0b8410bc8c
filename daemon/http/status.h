/* status.h: the routes that tell how the daemon is doing. They run on the loop. */
#ifndef PROFHUBD_HTTP_STATUS_H
#define PROFHUBD_HTTP_STATUS_H

#include "daemon/http/request.h"

bool handle_health(request *req, database *db);
bool handle_metrics(request *req, database *db);
bool handle_stats(request *req, database *db);

#endif
