/* profile_changes.h: the last commit that may have changed each profile's answers.
 *
 * It is kept in memory, by triggers on the catalog's tables, so no way of writing can miss it.
 * Profiles whose names hash alike share an entry, which costs only a needless look at the store. */
#ifndef PROFHUBD_STORE_PROFILE_CHANGES_H
#define PROFHUBD_STORE_PROFILE_CHANGES_H

#include "daemon/store/db.h"

#include <stdatomic.h>

typedef struct {
    const uint64_t *committed_seq;
    _Atomic uint64_t seqs[4096];
} profile_changes;

/* For the writer's connection. *committed_seq is the seq before its open transaction. */
void profile_changes_follow(profile_changes *self, database *db, const uint64_t *committed_seq);

/* For any thread. A reader that sees this seq sees every change to the profile that was committed
 * before the call. The seq may not have been committed yet. */
uint64_t profile_changes_last(const profile_changes *self, const char *profile);

#endif
