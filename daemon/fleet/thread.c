#include "daemon/fleet/thread.h"

#include "common/random.h"
#include "daemon/runtime/log.h"

void fleet_warn(fleet *self, fleet_task task, const failure *problem)
{
    failure before = stats_fleet_problem(self->writer->stats, task);
    if (problem->code && strcmp(problem->error.message, before.error.message) != 0)
        log_at(LEVEL_WARNING, "%s", problem->error.message);
    stats_set_fleet_problem(self->writer->stats, task, problem);
}

void fleet_report(fleet *self, const failure *problem)
{
    failure explained = {0};
    if (self->task == SENDING_COMMANDS) {
        store_state state = writer_state(self->writer);
        if (problem->code && (state.unsealed.count || state.unsent.count))
            fail(&explained, problem->code,
                 "this aggregator cannot send its retract, drop and pin commands, which stay "
                 "queued, so the other replicas differ: %s. Check that the broker is up, and gives "
                 "this aggregator the right to publish to '%s.*'",
                 problem->error.message, self->settings->fleet.stream);
        problem = &explained;
    }
    if (!problem->code && stats_fleet_problem(self->writer->stats, self->task).code)
        log_at(LEVEL_INFO, "%s flow again", self->task == SENDING_COMMANDS ? "commands" : "deltas");
    fleet_warn(self, self->task, problem);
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
    fleet_pause(self, least + ph_random_below(least));
}
