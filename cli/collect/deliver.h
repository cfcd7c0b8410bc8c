/* deliver.h: collect's dealings with the daemon. Each function reports its own failure. */
#ifndef PH_CLI_COLLECT_DELIVER_H
#define PH_CLI_COLLECT_DELIVER_H

#include "cli/client.h"
#include "cli/collect/script.h"

/* Whether the daemon answers, and knows the token. */
bool ph_daemon_is_reachable(const ph_invocation *call);

/* Pushes PH_SCRATCH_FRAGMENT, under the time of the script and a key that follows from it. */
ph_exit ph_deliver(ph_request *request, const ph_script *script, const char *build);

#endif
