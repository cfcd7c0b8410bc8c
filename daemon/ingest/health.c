#include "daemon/ingest/health.h"

#include "daemon/store/room.h"

enum { TRIAL_MILLISECONDS = 1000, TRIAL_BYTES = 1 << 20 };

void health_init(write_health *self)
{
    *self = (write_health){0};
    must(uv_mutex_init(&self->lock) == 0);
}

void health_destroy(write_health *self)
{
    uv_mutex_destroy(&self->lock);
}

bool health_check(write_health *self, failure *why)
{
    if (!self->failing)
        return true;
    uv_mutex_lock(&self->lock);
    *why = self->why;
    uv_mutex_unlock(&self->lock);
    return false;
}

void health_note_failure(write_health *self, const failure *why, uint64_t now)
{
    /* That is the fragment's fault, and not the store's. */
    if (why->code == FAIL_TOO_LARGE)
        return;
    uv_mutex_lock(&self->lock);
    fail(&self->why, FAIL_BUSY, "the last commit failed: %s", why->error.message);
    uv_mutex_unlock(&self->lock);
    self->failing = true;
    self->next_trial = now + TRIAL_MILLISECONDS;
}

void health_note_write(write_health *self)
{
    self->failing = false;
}

/* Changes no row, yet its pages go to the log and are synced. A few bytes would fit into the room
 * that the failed commit has left in the log, and so prove nothing. */
static bool try_writing(store *target, failure *why)
{
    store_begin(target);
    if (db_ok(&target->db))
        store_take_room(target, TRIAL_BYTES, &target->db.why);
    db_run(&target->db, "INSERT INTO litter (window) VALUES (zeroblob(?))", "i",
           (int64_t)TRIAL_BYTES);
    db_run(&target->db, "DELETE FROM litter WHERE rowid = last_insert_rowid()", "");
    return store_commit(target, why);
}

void health_try_if_due(write_health *self, store *target, uint64_t now)
{
    if (self->failing && now >= self->next_trial) {
        failure why;
        if (try_writing(target, &why))
            health_note_write(self);
        else
            health_note_failure(self, &why, now);
    }
}
