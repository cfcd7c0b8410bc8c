/* wholeness.h: telling that an aggregator lacks, or may lack, some of the fleet's samples. */
#ifndef PROFHUBD_API_WHOLENESS_H
#define PROFHUBD_API_WHOLENESS_H

#include "daemon/api/query.h"
#include "proto/selection.h"

/* A warning if this is an aggregator that cannot reach the stream; or NULL. */
const char *cut_off_warning(const api_call *call);

/* Warns of deltas that the selection may lack, or refuses a call that needs WITHOUT_GAPS.
 * False after a refusal. */
bool wholeness_check(query *q, const ph_selection *selection);

#endif
