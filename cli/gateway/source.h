/* source.h: the page's request for a function's annotated source, which the daemon never sees. */
#ifndef PH_CLI_GATEWAY_SOURCE_H
#define PH_CLI_GATEWAY_SOURCE_H

#include "cli/args/command.h"

#include <json.h>
#include <microhttpd.h>

/* Answers as `profhub annotate --json` would for the query's profile, function and selection. The
 * tree and the daemon are those of `web`, whatever the query says. Returns an object to
 * json_object_put(), or else NULL, and then *why is a sentence to free(). */
json_object *ph_gateway_annotate(const ph_invocation *web, struct MHD_Connection *connection,
                                 char **why);

#endif
