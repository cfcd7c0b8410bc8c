/* prometheus.h: Prometheus's text format. */
#ifndef PROFHUBD_METRICS_PROMETHEUS_H
#define PROFHUBD_METRICS_PROMETHEUS_H

#include "daemon/metrics/metric.h"

#include <stdio.h>

#define PROMETHEUS_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* A metric_visitor, whose closure is a FILE. */
void prometheus_write_metric(const metric *row, void *out);

/* The metrics that have a label for each profile. */
void prometheus_write_profiles(activity *profiles, FILE *out);

#endif
