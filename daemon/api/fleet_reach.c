#include "daemon/api/fleet_reach.h"

#include "daemon/config/settings.h"
#include "daemon/store/catalog.h"

fleet_reach reach_of(const request *req)
{
    const fleet_config *settings = &req->settings->fleet;
    if (settings->role == ROLE_NONE || request_switch(req, "local"))
        return REACH_LOCAL;
    if (settings->role == ROLE_FORWARD)
        return REACH_AGGREGATORS;
    /* The owners of another profile have samples that no preview here would show. */
    return profile_is_among(patterns_of(&settings->profiles), req->profile) ? REACH_REPLICAS
                                                                            : REACH_LOCAL;
}

void put_reach(json_object *reply, const request *req)
{
    static const char *const words[] = {[REACH_LOCAL] = "local",
                                        [REACH_AGGREGATORS] = "aggregators",
                                        [REACH_REPLICAS] = "replicas"};
    if (req->settings->fleet.role != ROLE_NONE)
        put_text(reply, "reaches", words[reach_of(req)]);
}
