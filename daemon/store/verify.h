/* verify.h: checking all that a store holds, without writing to it. */
#ifndef PROFHUBD_STORE_VERIFY_H
#define PROFHUBD_STORE_VERIFY_H

#include "daemon/runtime/failure.h"

/* Both return the reply of /v1/verify, to json_object_put(); or NULL if the check itself could not
 * be made. Damage is no failure. */

/* For the store that this process has open. */
json_object *verify_store(const char *path, failure *why);

/* For any other file, whether a daemon is using it or not. */
json_object *verify_file(const char *path, failure *why);

#endif
