/* problems.h: what an operator should look at, though the daemon takes pushes. */
#ifndef PROFHUBD_API_PROBLEMS_H
#define PROFHUBD_API_PROBLEMS_H

#include "daemon/api/endpoint.h"

/* Adds "warnings" if there are any, and returns whether there are. */
bool put_problems(json_object *reply, const api_call *call);

#endif
