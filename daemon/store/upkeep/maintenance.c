#include "daemon/store/upkeep/maintenance.h"

#include "daemon/store/disk_space.h"
#include "daemon/store/inbox.h"
#include "daemon/store/outbox.h"
#include "daemon/store/receipts.h"
#include "daemon/store/sources.h"
#include "daemon/store/sql.h"
#include "daemon/store/upkeep/fleet_commands.h"
#include "daemon/store/upkeep/pending_deletes.h"
#include "daemon/store/upkeep/roll_up.h"
#include "daemon/store/upkeep/sweep.h"
#include "daemon/store/upkeep/unused_binaries.h"

#include <stdio.h>

/* Each stage returns whether it found something to do. */

/* The clock may be wrong, so nothing else that goes by it is done either. */
static bool hold_mass_removal(store *self, maintenance_round *round)
{
    if (retention_is_mass_removal(&self->db, round->remove_ended_by, round->overdue_by))
        *round =
            (maintenance_round){.held = retention_measure(&self->db, NULL, round->remove_ended_by),
                                .folding = round->folding};
    return false;
}

static bool remove_expired(store *self, maintenance_round *round)
{
    return retention_remove_some(self, round->remove_ended_by, BY_RETENTION);
}

static bool seal(store *self, maintenance_round *round)
{
    return store_seal_some(self, round->seal_before);
}

/* Pending deletes go first, so that their pages serve the next step. */
static bool roll_up(store *self, maintenance_round *round)
{
    return (!round->rolling.target && store_run_pending_deletes(self)) ||
           store_roll_up_step(self, &round->rolling, round->folding, round->roll_up_ended_by);
}

static bool sum_up(store *self, maintenance_round *round)
{
    return (!round->summing.total.id && store_run_pending_deletes(self)) ||
           store_sum_up_step(self, &round->summing, round->roll_up_ended_by, round->quiet_since);
}

static bool sweep_names(store *self, maintenance_round *round)
{
    (void)round;
    return store_index_some(self) || store_sweep_step(self);
}

static bool forget_keys(store *self, maintenance_round *round)
{
    return round->forget_keys_before &&
           receipts_forget_unused(&self->db, round->forget_keys_before);
}

static bool forget_deltas(store *self, maintenance_round *round)
{
    if (outbox_forget(&self->db, round->forget_sent_before) ||
        store_forget_commands(self, round->forget_commands_before))
        return true;
    size_t messages = inbox_forget(&self->db, round->forget_unmerged_before);
    round->unmerged_forgotten += messages;
    return messages;
}

static bool forget_sources(store *self, maintenance_round *round)
{
    return sources_forget(&self->db, round->forget_sources_before) ||
           binaries_forget(self, round->forget_sources_before, round->forget_uploads_before);
}

static bool give_space_back(store *self, maintenance_round *round)
{
    (void)round;
    if (!db_number(&self->db, "PRAGMA freelist_count"))
        return false;
    char step[64];
    snprintf(step, sizeof step, "PRAGMA incremental_vacuum(%zu)",
             store_step_within_space(&self->db, 512));
    db_script(&self->db, step);
    return true;
}

void maintenance_round_clear(maintenance_round *round)
{
    roll_up_job_clear(&round->rolling);
    sum_up_job_clear(&round->summing);
}

bool store_maintain(store *self, maintenance_round *round, bool *over, failure *why)
{
    static bool (*const stages[])(store *self, maintenance_round *round) = {
        hold_mass_removal, remove_expired, seal,          roll_up,        sum_up,
        sweep_names,       forget_keys,    forget_deltas, forget_sources, give_space_back};
    store_begin(self);
    for (bool worked = false; !worked && round->stage < PH_LENGTH(stages);
         round->stage += !worked) {
        savepoint start = store_save(self);
        worked = stages[round->stage](self, round);
        failure damage;
        if (!store_release(self, start, &damage)) {
            maintenance_round_clear(round);
            worked = damage.damaged_window;
        }
    }
    bool committed = store_commit(self, why);
    *over = !committed || round->stage == PH_LENGTH(stages);
    if (*over) {
        maintenance_round_clear(round);
        store_empty_log(self);
    }
    return committed;
}
