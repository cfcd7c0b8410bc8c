/* partial.h: as much of a selection as answers `head` for a few functions, read by the indexes. */
#ifndef PROFHUBD_CACHE_PARTIAL_H
#define PROFHUBD_CACHE_PARTIAL_H

#include "daemon/cache/merged.h"

enum { MAX_PARTIAL_FUNCTIONS = 16 };

typedef struct {
    const char *functions[MAX_PARTIAL_FUNCTIONS]; /* as the request names them */
    size_t count;
    ph_lookup_mode mode;
} partial_order;

/* What partial reads of one selection have cost so far. Start it zeroed. */
typedef struct {
    unsigned reads;
    int64_t work;
} partial_costs;

/* Inside the transaction that made the plan. In the result, looking up those functions and finding
 * their heads goes as in the whole selection, which leaves out no samples and does not saturate.
 * NULL if any of that is in doubt, or if loading the whole selection has become the better deal. */
merged *partial_load(database *db, const plan *from, const partial_order *order,
                     partial_costs *spent);

#endif
