/* parse_limit.h: the most memory that reading one file from a request may take. */
#ifndef PROFHUBD_API_PARSE_LIMIT_H
#define PROFHUBD_API_PARSE_LIMIT_H

#include "daemon/http/request.h"

/* Applies to the METERED() calls between these two. If one has failed for the limit, the second
 * replaces the failure in `why`. */
void parse_limit_begin(const request *req);
void parse_limit_end(const request *req, failure *why);

#endif
