/* find_build.h: the build that a user names, and what to say when a selection finds nothing. */
#ifndef PROFHUBD_CACHE_FIND_BUILD_H
#define PROFHUBD_CACHE_FIND_BUILD_H

#include "daemon/store/catalog.h"

/* The build of that name, or the only one whose name is a build id that starts so. Else NULL. */
const build_info *find_build(const catalog *known, const char *name, failure *why);

/* Fails with `what`, and says what the profile does have. `missing` is a build or workload that it
 * lacks, or NULL. */
bool fail_empty(const catalog *known, const char *what, const char *missing, failure *why);

#endif
