/* annotation.h: a function's samples, placed on its lines in the source tree that --source names.
 */
#ifndef PH_CLI_CLIENT_ANNOTATION_H
#define PH_CLI_CLIENT_ANNOTATION_H

#include "cli/args/command.h"

#include <json.h>

/* `call` has the operands PROFILE and FUNCTION, --source and any selection. *out is what `annotate
 * --json` prints, to json_object_put(), or NULL once a failure has been reported. Several threads
 * may call this at once. */
ph_exit ph_annotation_fetch(const ph_invocation *call, json_object **out);

#endif
