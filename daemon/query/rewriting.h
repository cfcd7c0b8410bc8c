/* rewriting.h: the parameters that change a profile's shape, and those of the pre-inliner. */
#ifndef PROFHUBD_QUERY_REWRITING_H
#define PROFHUBD_QUERY_REWRITING_H

#include "daemon/http/request.h"
#include "transform/rewrite.h"

#define PREINLINER_PARAMETERS "size_threshold growth min_budget max_budget cold_threshold "
#define REWRITE_PARAMETERS                                                                         \
    "infer_callers preinline merge_cold trim_cold cold_frames layout outline_cold "                \
    "hot_threshold function no_function " PREINLINER_PARAMETERS

/* Refuses a number that none of the chosen steps would use. `plan` counts as `preinline`. */
bool read_rewrite_options(request *req, ph_rewrite_options *out);

#endif
