/* default_build.h: the build that an answer covers when the question names none.
 *
 * It is the newest build with a real share of the recent samples. Only totals by build, method
 * and day (UTC) enter, so neither the order of arrival, nor a clock, nor rolling hours up changes
 * it. */
#ifndef PH_SELECTION_DEFAULT_BUILD_H
#define PH_SELECTION_DEFAULT_BUILD_H

#include "selection/method.h"

/* A build qualifies with 1 / PH_BUSIEST_TO_LEAST of the busiest build's recent samples. */
enum { PH_BUSIEST_TO_LEAST = 5 };

#endif
