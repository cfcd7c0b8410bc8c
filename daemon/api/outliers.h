/* outliers.h: refusing, or warning of, a selection that a few huge fragments dominate.
 *
 * The rule is in lib/selection/outliers.h. */
#ifndef PROFHUBD_API_OUTLIERS_H
#define PROFHUBD_API_OUTLIERS_H

#include "daemon/api/query.h"
#include "daemon/cache/plan.h"

/* For every answer, so it reads the list of fragments only where outliers are likely. It warns, or
 * refuses a call that needs WITHOUT_OUTLIERS if they stop an export. False after a refusal. */
bool outliers_check(query *q, const ph_selection *selection, const plan *covered);

#endif
