/* nearest.h: the names to offer for one that finds no function. */
#ifndef PROFHUBD_QUERY_NEAREST_H
#define PROFHUBD_QUERY_NEAREST_H

#include "daemon/query/query.h"

/* Both return a new array of a few names. The first reads every name of the selection. */
json_object *nearest_names(query *q, const char *wanted);
json_object *nearest_among(query *q, const ph_id_list *fitting);

#endif
