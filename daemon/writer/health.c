#include "daemon/writer/health.h"

#include "daemon/store/disk_space.h"

enum { TRIAL_MILLISECONDS = 1000 };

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

void health_note_start(write_health *self, store *target, uint64_t now)
{
    failure why;
    if (!store_reserve_space(target, 0, &why))
        health_note_failure(self, &why, now);
}

void health_note_write(write_health *self)
{
    self->failing = false;
}

void health_try_if_due(write_health *self, store *target, uint64_t now)
{
    if (self->failing && now >= self->next_trial) {
        failure why;
        if (store_probe_disk(target, &why))
            health_note_write(self);
        else
            health_note_failure(self, &why, now);
    }
}
