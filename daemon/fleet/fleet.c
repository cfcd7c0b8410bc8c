#include "daemon/fleet/fleet.h"

#include <nats/nats.h>
#include <stdlib.h>

void fleet_start(fleet *self, const config *settings, writer *store_writer)
{
    if (settings->fleet.role == ROLE_NONE)
        return;
    self->settings = settings;
    self->writer = store_writer;
    db_open_early(&self->reader, settings->database);
    must(uv_mutex_init(&self->lock) == 0 && uv_cond_init(&self->told_to_stop) == 0);
    must(nats_Open(0) == NATS_OK);
    start_thread(&self->thread,
                 settings->fleet.role == ROLE_FORWARD ? forward_until_stopped
                                                      : aggregate_until_stopped,
                 self);
}

void fleet_stop(fleet *self)
{
    enum { PATIENCE_MILLISECONDS = 2000 };
    if (!self->settings)
        return;
    uv_mutex_lock(&self->lock);
    self->stop_time = milliseconds_now();
    uv_cond_signal(&self->told_to_stop);
    uv_mutex_unlock(&self->lock);
    uv_thread_join(&self->thread);
    nats_CloseAndWait(PATIENCE_MILLISECONDS);
    db_close(&self->reader);
    uv_cond_destroy(&self->told_to_stop);
    uv_mutex_destroy(&self->lock);
}

failure fleet_problem(fleet *self)
{
    uv_mutex_lock(&self->lock);
    failure problem = self->problem;
    uv_mutex_unlock(&self->lock);
    return problem;
}

void fleet_report(fleet *self, const failure *problem)
{
    if (problem->code && strcmp(problem->error.message, self->problem.error.message) != 0)
        log_at(LEVEL_WARNING, "%s", problem->error.message);
    else if (!problem->code && self->problem.code)
        log_at(LEVEL_INFO, "deltas flow again");
    uv_mutex_lock(&self->lock);
    self->problem = problem->code ? *problem : (failure){0};
    uv_mutex_unlock(&self->lock);
}

void fleet_note_set_aside(fleet *self, const char *profile, const char *host, const failure *why)
{
    failure shown;
    fail(&shown, why->code, "set aside a delta from %s: %s", host ? host : "an unknown host",
         why->error.message);
    stats_note_refusal(self->writer->stats, profile, &shown);
    if (log_limit_admits(&self->logged))
        log_at(LEVEL_WARNING, "%s: %s", PH_SHOW(profile), shown.error.message);
}

void fleet_pause(fleet *self, uint64_t milliseconds)
{
    uv_mutex_lock(&self->lock);
    if (!self->stop_time)
        uv_cond_timedwait(&self->told_to_stop, &self->lock, milliseconds * 1000000);
    uv_mutex_unlock(&self->lock);
}

void fleet_back_off(fleet *self, unsigned *failures)
{
    enum { FIRST_MILLISECONDS = 100, MOST_DOUBLINGS = 5 };
    uint32_t least = (uint32_t)FIRST_MILLISECONDS << *failures;
    *failures += *failures < MOST_DOUBLINGS;
    fleet_pause(self, least + arc4random_uniform(least));
}
