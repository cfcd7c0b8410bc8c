/* upkeep.h: when the writer maintains the store, and how old a thing must be to go. */
#ifndef PROFHUBD_WRITER_UPKEEP_H
#define PROFHUBD_WRITER_UPKEEP_H

#include "daemon/config/settings.h"
#include "daemon/store/upkeep/maintenance.h"

/* It belongs to the writer thread. */
typedef struct {
    bool under_way;
    maintenance_round round;
    uint64_t next_round; /* these two in milliseconds */
    uint64_t next_look_at_keys;
    int64_t boot_time; /* by the clock, when that was last believed */
    int64_t leapt_at;  /* in seconds since the boot; 0 unless the clock is in doubt */
    expiry held;
} upkeep;

upkeep upkeep_start(const config *settings);

/* Makes the next round due now. */
void upkeep_start_soon(upkeep *self);

/* The milliseconds until the next step is due. */
int64_t upkeep_time_left(const upkeep *self);

/* One transaction of a round, which it starts if need be. Logs a failure, which ends the round. */
bool upkeep_step(upkeep *self, store *target, fold_job *folding, const config *settings,
                 bool *over);

/* Outside a transaction, after windows were removed on request: that may have ended a hold. */
void upkeep_review_hold(upkeep *self, store *target, const config *settings);

/* Retention removes the windows that have ended by this time; 0 without retention. */
int64_t expired_by(const config *settings, int64_t now);

/* The same, but 0 on a forwarder, whose fragments live on at the aggregators. */
int64_t refused_as_expired_by(const config *settings, int64_t now);

/* A sentence for the operator about a removal that is held. */
ph_error describe_hold(expiry held);

#endif
