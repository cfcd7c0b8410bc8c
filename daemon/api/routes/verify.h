/* verify.h: checking the store. `profhubd --verify` reports in the same way. */
#ifndef PROFHUBD_API_ROUTES_VERIFY_H
#define PROFHUBD_API_ROUTES_VERIFY_H

#include "common/json.h"
#include "daemon/store/upkeep/verify.h"

/* To json_object_put(). */
json_object *new_verify_reply(const verify_result *result);

#endif
