/* selection.h: a selection, as requests give it and as replies describe it. */
#ifndef PROFHUBD_API_SELECTION_H
#define PROFHUBD_API_SELECTION_H

#include "daemon/api/endpoint.h"
#include "daemon/cache/plan.h"
#include "daemon/http/request.h"

/* From the parameters whose names start with the prefix. */
bool read_selection(request *req, const char *prefix, ph_selection *selection);

/* From the parameters without a prefix, and the call's builds. Clear the selection whatever this
 * returns. */
bool read_call_selection(const api_call *call, ph_selection *out);

/* Inside a transaction: fails with a message that lists the profiles which the client may see. */
void fail_unknown_profile(request *req, database *db, const char *profile);

/* Inside a transaction: reads the selection of a request that lists or removes samples, and finds
 * its windows. It takes no weights, and by default all methods. */
bool plan_unmerged(request *req, database *db, ph_selection *selection, plan *out);

/* Refuses a request that shortens the name of a build. */
bool names_exact_builds(request *req, const catalog *known);

/* Adds the fields of a reply's "selection". */
void put_plan(json_object *out, const char *profile, const plan *self);

/* Appends what the plan has passed over. */
void append_plan_warnings(json_object *warnings, const plan *self);

/* Adds "default_build", "pinned" and "warnings", for the whole profile. */
void put_default_build(json_object *reply, catalog *known);

/* Adds "observations" and "estimated". */
void put_amount(json_object *out, ph_method method, ph_amount amount);

#endif
