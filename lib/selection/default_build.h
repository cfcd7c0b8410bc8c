/* default_build.h: the build that an answer covers when the question names none.
 *
 * It is the newest build with a real share of the recent samples. Only totals by build, method
 * and day (UTC) enter, so neither the order of arrival, nor a clock, nor rolling hours up changes
 * it. */
#ifndef PH_SELECTION_DEFAULT_BUILD_H
#define PH_SELECTION_DEFAULT_BUILD_H

#include "selection/method.h"

/* Some fragments of one build and method, all collected on one day. */
typedef struct {
    const char *build;
    int64_t first_ms; /* when the earliest was collected */
    uint64_t fragments;
    uint64_t samples;
    ph_method method;
} ph_build_traffic;

/* The names are those of the traffic. */
typedef struct {
    const char *build;        /* NULL without traffic */
    const char *passed_over;  /* the newest build of all, if that is another; else NULL */
    double passed_over_share; /* its recent samples, against the busiest build's */
    bool was_cut;             /* that share counts its outsized fragments as usual ones */
} ph_build_choice;

/* A build qualifies with 1 / PH_BUSIEST_TO_LEAST of the busiest build's recent samples. */
enum { PH_BUSIEST_TO_LEAST = 5 };

/* Overwrites the traffic. False when out of memory. */
bool ph_choose_default_build(ph_build_traffic *traffic, size_t count, ph_build_choice *out);

#endif
