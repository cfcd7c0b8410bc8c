#include "daemon/store/maintenance.h"

#include "daemon/store/inbox.h"
#include "daemon/store/outbox.h"
#include "daemon/store/remove.h"

/* Each stage returns whether it found something to do. */

static bool remove_expired(store *self, maintenance_round *round)
{
    enum { STEP_WINDOWS = 64 };
    int64_t expired[STEP_WINDOWS];
    size_t count = 0;
    sqlite3_stmt *row = db_query(&self->db, "SELECT id FROM windows WHERE start + span <= ?", "i",
                                 round->remove_ended_by);
    while (count < STEP_WINDOWS && db_row(&self->db, row))
        expired[count++] = sqlite3_column_int64(row, 0);
    sqlite3_reset(row);
    for (size_t i = 0; i < count; i++)
        store_remove_window(self, expired[i]);
    return count;
}

/* Litter goes first, so that its pages serve the next step. */
static bool roll_up(store *self, maintenance_round *round)
{
    return store_clear_litter(self) ||
           store_roll_up_step(self, round->roll_up_ended_by, &round->series);
}

static bool sweep_names(store *self, maintenance_round *round)
{
    (void)round;
    return sweep_step(&self->sweep, &self->db, &self->dictionaries);
}

static bool forget_keys(store *self, maintenance_round *round)
{
    if (!round->forget_keys_before)
        return false;
    db_run(&self->db,
           "DELETE FROM receipts WHERE (profile, key) IN"
           " (SELECT profile, key FROM receipts WHERE time < ? LIMIT 8192)",
           "i", round->forget_keys_before);
    return db_changes(&self->db);
}

static bool forget_deltas(store *self, maintenance_round *round)
{
    return outbox_forget(&self->db, round->forget_sent_before) ||
           (round->forget_keys_before && inbox_forget(&self->db, round->forget_keys_before));
}

static bool give_space_back(store *self, maintenance_round *round)
{
    (void)round;
    if (!db_number(&self->db, "PRAGMA freelist_count", ""))
        return false;
    db_script(&self->db, "PRAGMA incremental_vacuum(512)");
    return true;
}

bool store_maintain(store *self, maintenance_round *round, bool *over, failure *why)
{
    static bool (*const stages[])(store *self, maintenance_round *round) = {
        remove_expired, roll_up, sweep_names, forget_keys, forget_deltas, give_space_back};
    store_begin(self);
    while (round->stage < PH_LENGTH(stages) && !stages[round->stage](self, round))
        round->stage++;
    bool committed = store_commit(self, why);
    *over = !committed || round->stage == PH_LENGTH(stages);
    if (*over)
        store_empty_log(self);
    return committed;
}
