/* refusal.h: a failure as HTTP tells it. */
#ifndef PH_PROTO_REFUSAL_H
#define PH_PROTO_REFUSAL_H

#include "common/json.h"
#include "proto/failure.h"

unsigned failure_http_status(failure_code code);
const char *failure_name(failure_code code);

/* A new {"error": {...}}. */
json_object *new_refusal(const failure *why);

/* For the operator: the same with the name and sender of the file, which may be NULL. */
failure refusal_with_source(const failure *why, const char *name, const char *sender);

#endif
