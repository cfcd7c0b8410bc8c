/* fleet_reach.h: whether a retract, drop or pin also changes the other daemons of a fleet. */
#ifndef PROFHUBD_API_FLEET_REACH_H
#define PROFHUBD_API_FLEET_REACH_H

#include "daemon/http/request.h"

typedef enum {
    REACH_LOCAL,
    REACH_AGGREGATORS, /* from a forwarder, which speaks only of its own fragments */
    REACH_REPLICAS     /* from an aggregator */
} fleet_reach;

fleet_reach reach_of(const request *req);

/* Adds "reaches", if the daemon has a role in a fleet. */
void put_reach(json_object *reply, const request *req);

#endif
