/* maintenance.h: what keeps the store small: retention, sealing, roll-up, totals, and vacuum.
 *
 * A round is a row of short transactions, between which pushes go on. Each leaves a whole store,
 * and all that is still to do can be told from that. */
#ifndef PROFHUBD_STORE_UPKEEP_MAINTENANCE_H
#define PROFHUBD_STORE_UPKEEP_MAINTENANCE_H

#include "daemon/store/upkeep/retention.h"
#include "daemon/store/upkeep/roll_up.h"
#include "daemon/store/upkeep/sum_up.h"

/* Set the times, which are Unix seconds, and zero the rest. */
typedef struct {
    int64_t remove_ended_by;
    int64_t overdue_by; /* ordinary expiry leaves no window that ended so early */
    int64_t seal_before;
    int64_t roll_up_ended_by;
    int64_t quiet_since; /* windows with a later push are not yet put into totals */
    int64_t forget_keys_before;
    int64_t forget_sent_before;
    int64_t forget_commands_before;
    int64_t forget_sources_before; /* and binaries, of builds without samples */
    int64_t forget_uploads_before;
    int64_t forget_unmerged_before;
    expiry held; /* what it has left for the operator to decide */
    uint64_t unmerged_forgotten;
    size_t stage;
    roll_up_job rolling;
    sum_up_job summing;
    fold_job *folding; /* the writer's; set this too */
} maintenance_round;

/* Runs one transaction, unless the round is over. A failure ends the round. Damage does not: its
 * window is set aside, or else its stage is passed over. */
bool store_maintain(store *self, maintenance_round *round, bool *over, failure *why);

/* Gives up the work that is under way, which a later step or round starts again. */
void maintenance_round_clear(maintenance_round *round);

#endif
