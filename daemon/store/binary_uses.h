/* binary_uses.h: which binaries the addresses of each fragment and each window belong to.
 *
 * A window's rows are the sums of its fragments' rows, which last as long as their deltas. All
 * functions that take a database run inside the writer's transaction. */
#ifndef PROFHUBD_STORE_BINARY_USES_H
#define PROFHUBD_STORE_BINARY_USES_H

#include "addresses/addresses.h"
#include "daemon/store/db.h"
#include "formats/delta/delta.h"
#include "selection/method.h"

/* SQL for what the column `binaries` of the window `w` counts. */
#define SOUND_USES_OF_WINDOW                                                                       \
    "(SELECT count(*) FROM checked_window_binaries u"                                              \
    " WHERE u.window = w.id AND u.fragments > 0 AND u.sound)"

typedef struct {
    char build_id[PH_MAX_BUILD_ID_DIGITS + 1];
    char name[PH_MAX_BINARY_NAME + 1];
    bool needs_binary; /* false if all its traces came with their profile */
    uint64_t samples;  /* an estimate of what the conversion gives */
} fragment_binary;

/* A zeroed one is that of a fragment without addresses. */
typedef struct {
    PH_ARRAY(fragment_binary) binaries; /* by build id */
    size_t records;                     /* that hold addresses, and so are no functions */
} address_summary;

/* From an encoded fragment. Refuses addresses that do not fit the method, and names of address
 * records that are put to another use. Free out->binaries.items whatever this returns. */
bool binary_uses_find(const ph_profile *tables, const ph_delta_records *records, ph_cursor samples,
                      ph_method method, address_summary *out, failure *why);

void binary_uses_add(database *db, uint64_t seq, int64_t window, const address_summary *found);

/* For a window that has taken over some fragments of one that is not sealed. */
void binary_uses_sum_fragments(database *db, int64_t window);

/* For a window that takes over all of another. */
void binary_uses_add_window(database *db, int64_t window, int64_t other);

void binary_uses_remove_window(database *db, int64_t window);

/* For the window's fragments up to that seq, from the one after `after` on. */
void binary_uses_remove_fragments(database *db, int64_t window, uint64_t after, uint64_t last);

#endif
