/* uncounted.h: fragments that an aggregator keeps whole, as they may yet come to count.
 *
 * Each is either a copy, whose key an earlier fragment has, or of another kind than its build.
 * upkeep/admit.h decides which. All functions run inside the writer's transaction. */
#ifndef PROFHUBD_STORE_UNCOUNTED_H
#define PROFHUBD_STORE_UNCOUNTED_H

#include "daemon/store/db.h"
#include "proto/fleet_command.h"

/* Of a fragment without functions, which fits any build. */
enum { ANY_KIND = -1 };

void uncounted_add(database *db, const ph_whole_delta *delta, int kind, bool is_copy, int64_t now);

/* Adds a window's fragment with that seq as a copy, or with 0 all that have functions as of another
 * kind. Appends their seqs, which the caller must then take out of the window. */
void uncounted_add_from_window(database *db, int64_t window, uint64_t seq, int64_t now,
                               ph_fragment_ids *seqs);

/* Before the operator removes a window, or a fragment: deletes the copies that would take its
 * place, and appends their ids unless `ids` is NULL. */
void uncounted_remove_copies_of_window(database *db, const char *profile, int64_t window,
                                       ph_fragment_ids *ids);
void uncounted_remove_copies_of_fragment(database *db, const char *profile, uint64_t id,
                                         ph_fragment_ids *ids);

/* Deletes those of the profile that a tombstone covers. */
void uncounted_remove_covered(database *db, const char *profile);

/* Deletes some copies that came before that time. False if there are none. */
bool uncounted_forget_copies(database *db, int64_t before);

#endif
