/* metrics.c: the metrics, for Prometheus. */
#include "daemon/api/metric_table.h"
#include "daemon/metrics/prometheus.h"

static void handle(api_call *call)
{
    size_t size;
    FILE *out = must_have(open_memstream(&call->req->reply, &size));
    metrics_visit(call, prometheus_write_metric, out);
    prometheus_write_profiles(&call->daemon->stats->profiles, out);
    must(!ferror(out) && fclose(out) == 0);
    call->req->reply_type = PROMETHEUS_TYPE;
}

const endpoint metrics_endpoint = {LANE_LOOP, .handle = handle};
