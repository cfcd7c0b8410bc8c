#include "daemon/api/wholeness.h"

#include "base/error.h"
#include "common/values.h"
#include "daemon/config/settings.h"
#include "daemon/metrics/stats.h"
#include "daemon/store/arrivals.h"

#include <inttypes.h>
#include <sys/param.h>

const char *cut_off_warning(const api_call *call)
{
    return call->req->settings->fleet.role == ROLE_AGGREGATE &&
                   !call->daemon->stats->fleet.connected
               ? "this replica is cut off from the broker, so it may lack the latest samples"
               : NULL;
}

static void add_gap(void *closure, const arrival_gap *gap)
{
    arrival_gap *all = closure;
    all->count += gap->count;
    all->found = MAX(all->found, gap->found);
}

bool wholeness_check(query *q, const ph_selection *selection)
{
    const api_call *call = served(q)->call;
    if (call->req->settings->fleet.role != ROLE_AGGREGATE)
        return true;
    arrival_gap all = {0};
    db_begin_reading(call->db);
    arrivals_visit_gaps(call->db, selection->profile, selection->since, add_gap, &all);
    if (!db_finish(call->db, q->why) || !all.count)
        return !q->why->code;
    failure partial = {0};
    fail(&partial, FAIL_BUSY,
         "this replica has only a part of the profile '%s': it lacks at least %" PRIu64
         " of the deltas from before %s. An export needs --allow-partial until they have come",
         PH_SHOW(selection->profile), all.count, ph_format_time(all.found).text);
    if (call->needs & WITHOUT_GAPS)
        *q->why = partial;
    else
        query_warn(q, partial.error.message);
    return !q->why->code;
}
