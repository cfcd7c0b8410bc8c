/* transform_options.h: the parameters that change a profile's shape, and those of the pre-inliner.
 */
#ifndef PROFHUBD_API_TRANSFORM_OPTIONS_H
#define PROFHUBD_API_TRANSFORM_OPTIONS_H

#include "daemon/http/request.h"

#include <profhub/transform.h>

/* Refuses a number that none of the chosen steps would use. `plan` counts as `preinline`. */
bool read_transform_options(request *req, ph_transform_options *out);

#endif
