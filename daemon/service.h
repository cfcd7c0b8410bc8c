/* service.h: the parts of a running daemon, and the order in which they start and stop. */
#ifndef PROFHUBD_SERVICE_H
#define PROFHUBD_SERVICE_H

#include "daemon/api/api.h"
#include "daemon/cache/views.h"
#include "daemon/http/server.h"
#include "daemon/runtime/memory_account.h"
#include "daemon/runtime/supervisor.h"
#include "daemon/writer/writer.h"

typedef struct {
    live_config settings;
    listener listener;
    stats stats;
    writer writer;
    view_cache views;
    memory_account memory;
    struct fleet *fleet;     /* or NULL */
    struct fetcher *fetcher; /* or NULL */
    api api;
    mailbox mailbox;
    server server;
    supervisor supervisor;
} service;

/* Serves until service_drain(). False if it could not start. The service starts zeroed, and must
 * outlive the loop's next turn. */
bool service_run(service *self, const config *settings, uv_loop_t *loop, failure *why);

/* The rest is for the loop thread. Earlier settings must stay valid, as requests may use them. */
void service_use_settings(service *self, const config *settings);

/* Takes no more requests, and ends service_run() once those under way are answered. */
void service_drain(service *self);

#endif
