/* api.h: the table of routes, and the threads that take a call through its stages. */
#ifndef PROFHUBD_API_API_H
#define PROFHUBD_API_API_H

#include "daemon/api/endpoint.h"
#include "daemon/cache/catch_up.h"
#include "daemon/config/settings.h"
#include "daemon/http/app.h"
#include "daemon/runtime/queue.h"

typedef struct {
    daemon_parts daemon;
    recent_orders recent;
    job_pool pools[LANE_LOOP];
} api;

/* Returns what the transport is to call. */
http_app api_start(api *self, daemon_parts daemon, const config *settings);

/* Once no request is left. */
void api_stop(api *self);

#endif
