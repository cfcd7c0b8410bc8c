/* figures.h: the one table behind /v1/stats and /metrics. For the loop thread. */
#ifndef PROFHUBD_HTTP_FIGURES_H
#define PROFHUBD_HTTP_FIGURES_H

#include "daemon/service.h"

typedef enum { COUNTER, GAUGE, HISTOGRAM } figure_kind;

typedef struct {
    /* The JSON key. The metric is profhub_KEY, with _total for a counter. A histogram's key ends in
     * _us, and its metric in _seconds. */
    const char *key;
    figure_kind kind;
    const char *help;
    uint64_t value;
    const latencies *spread; /* a histogram has this in place of a value */
} figure;

typedef void (*figure_visitor)(const figure *row, void *closure);

void figures_visit(service *daemon, figure_visitor visit, void *closure);

#endif
