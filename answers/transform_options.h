/* transform_options.h: the parameters that change a profile's shape, and those of the pre-inliner.
 */
#ifndef PH_ANSWERS_TRANSFORM_OPTIONS_H
#define PH_ANSWERS_TRANSFORM_OPTIONS_H

#include "proto/parameters.h"

#include <profhub/transform.h>

/* Refuses a number that none of the chosen steps would use. `plan` counts as `preinline`. */
bool read_transform_options(const parameter_list *given, ph_transform_options *out, failure *why);

#endif
