#include "daemon/service.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static void *new_reader(void *path)
{
    database *db = must_have(calloc(1, sizeof *db));
    db_open_early(db, path);
    return db;
}

static void free_reader(void *db)
{
    db_close(db);
    free(db);
}

/* Someone waits for an answer, while ingest only needs throughput. Linux has a nice value for each
 * thread. */
static void *yield_to_queries(void *unused)
{
    (void)unused;
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5);
    return NULL;
}

bool service_start(service *self, const config *settings, uv_loop_t *loop, failure *why)
{
    /* The rest of the budget is for selections on their way in or out of the cache. */
    uint64_t for_dictionaries = settings->memory_budget / 8;
    uint64_t for_views = settings->memory_budget / 2;

    *self = (service){.settings = settings, .own_user = geteuid()};
    if (!store_open(&self->writer.store, settings->database, for_dictionaries, why)) {
        store_close(&self->writer.store);
        return false;
    }
    stats_init(&self->stats);
    mailbox_open(&self->finished, loop);
    writer_start(&self->writer, settings, &self->stats, &self->finished);
    view_cache_init(&self->views, for_views);

    const job_pool with_reader = {
        .make_local = new_reader, .free_local = free_reader, .closure = settings->database};
    self->pools[LANE_PUSH].make_local = yield_to_queries;
    self->pools[LANE_QUERY] = self->pools[LANE_EXPORT] = with_reader;
    pool_start(&self->pools[LANE_PUSH], settings->workers);
    /* One more, so that a quick question need not wait behind slow ones. */
    pool_start(&self->pools[LANE_QUERY], settings->workers + 1);
    pool_start(&self->pools[LANE_EXPORT], settings->limits.exports);
    return true;
}

void service_stop(service *self)
{
    for (size_t i = 0; i < PH_LENGTH(self->pools); i++)
        pool_stop(&self->pools[i]);
    fleet_stop(&self->fleet);
    writer_stop(&self->writer);
    store_close(&self->writer.store);
    view_cache_destroy(&self->views);
    mailbox_close(&self->finished);
    stats_destroy(&self->stats);
}
