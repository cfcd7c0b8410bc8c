/* metric.h: one number or histogram, as /v1/stats and /metrics both show it. */
#ifndef PROFHUBD_METRICS_METRIC_H
#define PROFHUBD_METRICS_METRIC_H

#include "daemon/metrics/stats.h"

typedef enum { COUNTER, GAUGE, HISTOGRAM } metric_kind;

typedef struct {
    /* The JSON key. Prometheus gets profhub_KEY, with _total for a counter. A histogram's key ends
     * in _us, and its name for Prometheus in _seconds. */
    const char *key;
    metric_kind kind;
    const char *help;
    uint64_t value;
    const latencies *spread; /* a histogram has this in place of a value */
} metric;

typedef void (*metric_visitor)(const metric *row, void *closure);

#endif
