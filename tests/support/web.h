/* web.h: the two ways to the web page. */
#ifndef TESTS_SUPPORT_WEB_H
#define TESTS_SUPPORT_WEB_H

#include "support/daemon.h"

#define QUERY_TOKEN "query-0123456789abcdef"

/* Starts a daemon that also listens on loopback, for QUERY_TOKEN. `more` is lines under `tcp`. */
test_daemon *daemon_start_with_tcp(const char *more);

/* Starts `profhub web`. `options` may be NULL. */
process *web_start(const test_daemon *daemon, const char *const *options);

/* Waits for the link that it prints in that turn, from 0. */
const char *web_link(process *web, size_t turn);

/* Fails the test unless it ends with 0. */
void web_stop(process *web);

#endif
