#include "daemon/fleet/fleet.h"

#include "daemon/fleet/aggregate.h"
#include "daemon/fleet/forward.h"
#include "daemon/fleet/thread.h"

#include <nats/nats.h>
#include <stdlib.h>

static fleet *start_task(const config *settings, writer *store_writer, fleet_task task)
{
    fleet *self = must_have(malloc(sizeof *self));
    *self = (fleet){.settings = settings, .writer = store_writer, .task = task};
    self->stats = task == MOVING_DELTAS ? &store_writer->stats->fleet : &self->unshown;
    db_open_early(&self->reader, settings->database);
    must(uv_mutex_init(&self->lock) == 0 && uv_cond_init(&self->told_to_stop) == 0);
    bool receives = settings->fleet.role == ROLE_AGGREGATE && task == MOVING_DELTAS;
    start_thread(&self->thread, receives ? aggregate_until_stopped : forward_until_stopped, self);
    return self;
}

fleet *fleet_start(const config *settings, writer *store_writer)
{
    if (settings->fleet.role == ROLE_NONE)
        return NULL;
    must(nats_Open(0) == NATS_OK);
    fleet *self = start_task(settings, store_writer, MOVING_DELTAS);
    if (settings->fleet.role == ROLE_AGGREGATE)
        self->command_sender = start_task(settings, store_writer, SENDING_COMMANDS);
    return self;
}

static void stop_tasks(fleet *self)
{
    uv_mutex_lock(&self->lock);
    self->stop_time = milliseconds_now();
    uv_cond_signal(&self->told_to_stop);
    uv_mutex_unlock(&self->lock);
    if (self->command_sender)
        stop_tasks(self->command_sender);
    uv_thread_join(&self->thread);
    db_close(&self->reader);
    uv_cond_destroy(&self->told_to_stop);
    uv_mutex_destroy(&self->lock);
    free(self);
}

void fleet_stop(fleet *self)
{
    enum { CLOSE_MILLISECONDS = 2000 };
    if (!self)
        return;
    stop_tasks(self);
    nats_CloseAndWait(CLOSE_MILLISECONDS);
}
