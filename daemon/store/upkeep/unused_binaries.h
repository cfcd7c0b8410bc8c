/* unused_binaries.h: removing the binaries that no build needs, in the writer's transaction.
 *
 * A binary is needed while a window has addresses in it, or a row of `binary_builds` names it. Such
 * a row goes with its build, or after some time if the build has no samples. */
#ifndef PROFHUBD_STORE_UPKEEP_UNUSED_BINARIES_H
#define PROFHUBD_STORE_UPKEEP_UNUSED_BINARIES_H

#include "daemon/store/store.h"

/* Before a window loses fragments: makes its build name the binaries that it uses. */
void binaries_note_window(database *db, int64_t window);

/* Whether the build, or for NULL the profile, has a binary but no samples. For any transaction. */
bool binaries_are_all_it_has(database *db, const char *profile, const char *build);

/* Removes those that only this build needs, or for NULL all that have no samples. */
void binaries_remove_by_name(store *self, const char *profile, const char *build);

/* Before the build's own row goes, for a drop or an expiry. */
void binaries_remove_of_build(store *self, uint64_t build);

/* The same for a retraction, after which the build's binaries count as just pushed. */
void binaries_keep_of_build(database *db, uint64_t build);

/* Deletes some binaries that have had no samples since `unused_before`, uploads that have had no
 * piece since `abandoned_before`, or pieces of deleted binaries. False if there are none. */
bool binaries_forget(store *self, int64_t unused_before, int64_t abandoned_before);

#endif
