/* damage.h: setting damaged windows aside, and telling the operator what to do about them.
 *
 * A window that is set aside is neither folded nor rolled up, takes no pushes, and makes the
 * answers that would cover it fail. It goes with `drop`, `retract` or retention. */
#ifndef PROFHUBD_STORE_DAMAGE_H
#define PROFHUBD_STORE_DAMAGE_H

#include "daemon/store/catalog.h"

/* Inside the writer's transaction: sets the failure's window aside, or else keeps the failure in
 * *other. Logs it if it is news. What is no failure says that the store is sound, and clears
 * *other. */
void damage_note(database *db, const failure *why, failure *other);

/* The same for every row of the catalog, and of the other small tables, that fails its checksum.
 * Also logs the windows that were set aside before. */
void damage_check_catalog(database *db, failure *other);

/* Inside the writer's transaction, at the start. A damaged row may hold an id or seq that is not
 * yet given out, and would harm whatever got it. This moves the counters past all such. */
void damage_skip_stray_ids(database *db);

/* Inside a transaction: a sentence with the command that removes the damaged window or fragment, to
 * free(); or NULL if the failure is of no window. */
char *damage_remedy(database *db, const failure *why);

/* Inside a transaction: says which window is damaged and how, and gives the command that removes
 * it. */
void damage_describe(database *db, int64_t window, const char *cause, failure *out);

/* The same for a window that still has fragments which the fleet has retracted or dropped. */
void damage_describe_unremoved(database *db, int64_t window, failure *out);

enum { MOST_DESCRIBED = 5 };

typedef struct {
    uint64_t windows; /* that are set aside */
    size_t described;
    /* Of the first windows, of the first with unremoved fragments, and of any other damage. */
    failure descriptions[MOST_DESCRIBED + 2];
} damage_report;

/* Inside a transaction. */
damage_report damage_list(database *db, const failure *other);

#endif
