/* service.h: the parts of a running daemon that requests use.
 *
 * The loop thread owns connections, and runs no SQL, parsing or merging. A request goes to the
 * pool of its lane, a push then to the writer, and both come back through the mailbox. */
#ifndef PROFHUBD_SERVICE_H
#define PROFHUBD_SERVICE_H

#include "daemon/config/settings.h"
#include "daemon/fleet/fleet.h"
#include "daemon/ingest/writer.h"
#include "daemon/query/views.h"

/* Separate pools, so that exports starve no query and queries no push. */
typedef enum { LANE_PUSH, LANE_QUERY, LANE_EXPORT, LANE_LOOP } lane;

typedef struct {
    const config *_Atomic settings; /* replaced on a reload; the old ones stay valid */
    uid_t own_user;
    stats stats;
    writer writer;
    fleet fleet;
    view_cache views;
    job_pool pools[LANE_LOOP];
    mailbox finished;

    /* These belong to the loop thread. */
    uint64_t bytes_in_flight;
    uint64_t pushes_waiting;
    uint64_t connections;
} service;

/* Opens the store and starts the threads. After a failure there is nothing to stop. */
bool service_start(service *self, const config *settings, uv_loop_t *loop, failure *why);

/* Once no request is left. The service must outlive the loop's next turn. */
void service_stop(service *self);

#endif
