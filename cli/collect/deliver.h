/* deliver.h: the requests that collect sends to the daemon. Each function reports its own failure.
 */
#ifndef PH_CLI_COLLECT_DELIVER_H
#define PH_CLI_COLLECT_DELIVER_H

#include "cli/client/request.h"
#include "cli/convert/binary.h"
#include "selection/method.h"

#include <time.h>

/* Whether the daemon answers, and knows the token. */
bool ph_daemon_is_reachable(const ph_invocation *call);

typedef struct {
    const ph_binaries *binaries;
    const char *build;
    ph_method method;
    uint64_t observations;
    time_t time;
    uint64_t digest; /* which is the same only for the same recording */
} ph_delivery;

/* Pushes PH_SCRATCH_FRAGMENT, under a key that follows from the digest. */
ph_exit ph_deliver(ph_request *request, const ph_delivery *delivery);

/* A command line that does the same later, to free(). */
char *ph_delivery_command(const ph_invocation *call, const ph_delivery *delivery);

#endif
