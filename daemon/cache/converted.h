/* converted.h: the part of a merged selection that comes from addresses.
 *
 * The conversion of a sum is not the sum of the conversions, so such a selection never catches up.
 * It is loaded again, in two steps, as the converter must not run inside a transaction. */
#ifndef PROFHUBD_CACHE_CONVERTED_H
#define PROFHUBD_CACHE_CONVERTED_H

#include "daemon/cache/conversions.h"
#include "daemon/cache/merged.h"

/* Inside the transaction that made the plan: loads its functions, and fills empty addresses with
 * those whose binaries are stored. Clear them whatever comes of the transaction. */
merged *converted_begin(database *db, const plan *from, unsigned extras, ph_addresses *out);

/* After that transaction, and as conversions_get() requires. A binary whose conversion fails, or is
 * of another kind, is left out and noted in the merged selection. After false, only free that. */
bool converted_finish(merged *self, conversions *converter, database *db, const plan *from,
                      const ph_addresses *addresses, failure *why);

/* False, with the reason, if a conversion has failed. */
bool converted_is_whole(const merged *self, failure *why);

/* Whether it lacks a binary whose conversion may be tried again. */
bool converted_may_retry(const merged *self, conversions *converter, const char *profile);

/* Makes the plan describe what the merged selection holds: its kind, its samples, and in warnings
 * what it lacks. Once for each plan. */
void converted_describe(const merged *self, plan *described);

/* For a plan that has been described: fails if its addresses are all that it has, and have come to
 * nothing. */
bool converted_check(const merged *self, const plan *described, failure *why);

#endif
