/* openapi.h: checks replies against proto/openapi.yaml. Any thread may call these.
 *
 * http_send() and process_wait() check every reply that a test gets, so tests need not. */
#ifndef TESTS_SUPPORT_OPENAPI_H
#define TESTS_SUPPORT_OPENAPI_H

#include "support/http.h"
#include "tools/route-table/document.h"

const yaml_node_t *openapi_root(void);

/* Both return a line for each fault, and so "" for what is correct. */

/* Checks the status, the media type, a JSON or ndjson body, and the Profhub-Answer header. */
const char *openapi_faults_of_reply(const char *method, const char *path, http_reply reply);

/* Checks what `profhub ... --json` printed, where that is the daemon's reply. Any other command
 * line has no faults. */
const char *openapi_faults_of_output(const char *const *argv, const char *output);

/* Fails the test if there are faults. */
void openapi_expect_none(const char *subject, const char *faults);

#endif
