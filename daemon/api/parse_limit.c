#include "daemon/api/parse_limit.h"

#include "base/count.h"
#include "daemon/config/settings.h"
#include "daemon/runtime/meter.h"

#include <inttypes.h>

/* With the default settings, this is the largest decompressed file plus its largest samples. */
static uint64_t limit_for(const request *req)
{
    enum { BUDGETS = 3, LEAST = 256 << 20 };
    return ph_count_max(ph_count_scale(req->settings->memory_budget, (ph_weight){BUDGETS, 1}),
                        LEAST);
}

void parse_limit_begin(const request *req)
{
    meter_set_limit(limit_for(req));
}

void parse_limit_end(const request *req, failure *why)
{
    if (meter_lift_limit() && why->code)
        fail(why, FAIL_TOO_LARGE,
             "reading the file takes over the limit of %" PRIu64
             " bytes in memory: split the file, or raise memory_budget",
             limit_for(req));
}
