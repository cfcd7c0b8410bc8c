/* maintenance.h: what keeps the store small: retention, roll-up, and giving space back.
 *
 * A round is a row of short transactions, between which pushes go on. Each leaves a whole store,
 * and all that is still to do can be told from that. */
#ifndef PROFHUBD_STORE_UPKEEP_MAINTENANCE_H
#define PROFHUBD_STORE_UPKEEP_MAINTENANCE_H

#include "daemon/store/upkeep/retention.h"

/* Set the times, which are Unix seconds, and zero the rest. */
typedef struct {
    int64_t remove_ended_by;
    int64_t overdue_by; /* ordinary expiry leaves no window that ended so early */
    int64_t roll_up_ended_by;
    int64_t forget_keys_before;
    int64_t forget_sent_before;
    int64_t forget_unmerged_before;
    expiry held; /* what it has left for the operator to decide */
    uint64_t unmerged_forgotten;
    size_t stage;
    int64_t series; /* that the roll-up has come to */
} maintenance_round;

/* Runs one transaction, unless the round is over. A failure ends the round. */
bool store_maintain(store *self, maintenance_round *round, bool *over, failure *why);

#endif
