/* carried.h: a selection whose builds are each moved to another source tree, and then added. */
#ifndef PROFHUBD_API_CARRIED_H
#define PROFHUBD_API_CARRIED_H

#include "daemon/api/query.h"

typedef struct carried_selection carried_selection;

/* Reads the request's body, and may refuse it. The body decides the call's builds, so that a push
 * or a pin since the client planned its moves cannot give them to other samples. */
carried_selection *carried_new(api_call *call);

/* If the body's build is the default, tells the reply how the default was chosen. */
void carried_describe_build(const carried_selection *self, query *q);

/* The profile lasts until carried_release(), which must come within the answer. NULL after a
 * refusal. With several builds this reads the store again, and so may include later pushes than
 * the query's own profile. */
const ph_profile *carried_profile(carried_selection *self, query *q);

/* Adds "carried" to the reply, and any warning about that profile. */
void carried_put_report(const carried_selection *self, query *q);

/* For an export that is not carried: warns if it adds up builds whose source differs. */
void warn_if_sources_differ(query *q);

/* Both accept NULL. */
void carried_release(carried_selection *self);
void carried_free(carried_selection *self);

#endif
