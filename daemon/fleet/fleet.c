#include "daemon/fleet/fleet.h"

#include "daemon/fleet/aggregate.h"
#include "daemon/fleet/forward.h"
#include "daemon/fleet/thread.h"

#include <nats/nats.h>
#include <stdlib.h>

fleet *fleet_start(const config *settings, writer *store_writer)
{
    if (settings->fleet.role == ROLE_NONE)
        return NULL;
    fleet *self = must_have(malloc(sizeof *self));
    *self =
        (fleet){.settings = settings, .writer = store_writer, .stats = &store_writer->stats->fleet};
    db_open_early(&self->reader, settings->database);
    must(uv_mutex_init(&self->lock) == 0 && uv_cond_init(&self->told_to_stop) == 0);
    must(nats_Open(0) == NATS_OK);
    start_thread(&self->thread,
                 settings->fleet.role == ROLE_FORWARD ? forward_until_stopped
                                                      : aggregate_until_stopped,
                 self);
    return self;
}

void fleet_stop(fleet *self)
{
    enum { CLOSE_MILLISECONDS = 2000 };
    if (!self)
        return;
    uv_mutex_lock(&self->lock);
    self->stop_time = milliseconds_now();
    uv_cond_signal(&self->told_to_stop);
    uv_mutex_unlock(&self->lock);
    uv_thread_join(&self->thread);
    nats_CloseAndWait(CLOSE_MILLISECONDS);
    db_close(&self->reader);
    uv_cond_destroy(&self->told_to_stop);
    uv_mutex_destroy(&self->lock);
    free(self);
}
