/* metric_table.h: the one table behind /v1/stats and /metrics. */
#ifndef PROFHUBD_API_METRIC_TABLE_H
#define PROFHUBD_API_METRIC_TABLE_H

#include "daemon/api/endpoint.h"
#include "daemon/metrics/metric.h"

void metrics_visit(const api_call *call, metric_visitor visit, void *closure);

#endif
