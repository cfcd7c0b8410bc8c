#include "daemon/service.h"

#include "daemon/binaries/debuginfod.h"
#include "daemon/binaries/fetcher.h"
#include "daemon/convert/converter.h"
#include "daemon/fleet/fleet.h"
#include "daemon/runtime/log.h"
#include "daemon/writer/keep_conversion.h"

void service_use_settings(service *self, const config *settings)
{
    self->settings = settings;
    listener_admit_others(&self->listener, config_admits_others(settings));
    conversions_forget_failures(&self->views.converter, NULL, NULL);
    log_set_level((log_level)settings->log_level);
}

void service_drain(service *self)
{
    supervisor_announce_stop();
    converter_stop();
    server_drain(&self->server);
}

static uint64_t writer_stall(const void *watched)
{
    return writer_milliseconds_stalled(watched);
}

static void run_loop(service *self, uv_loop_t *loop)
{
    const config *settings = self->settings;
    log_at(LEVEL_INFO, "listening on %s, storing in %s", self->listener.path, settings->database);
#if PROFHUB_FLEET
    self->fleet = fleet_start(settings, &self->writer);
#endif
    self->fetcher = fetcher_start(&self->writer);
    supervisor_start(&self->supervisor, loop, writer_stall, &self->writer);
    uv_run(loop, UV_RUN_DEFAULT);
    supervisor_stop(&self->supervisor);
}

static uint64_t shrink_views(void *views, uint64_t bytes)
{
    return view_cache_shrink(views, bytes);
}

static bool serve(service *self, const config *settings, uv_loop_t *loop, failure *why)
{
    workspace_remove_all(settings);
    /* The cache shares three quarters of the budget with running jobs. The rest is the writer's. */
    view_cache_init(&self->views, settings->memory_budget / 2);
    self->views.converter.settings = &self->settings;
    self->views.converter.keep = writer_keep_conversion;
    self->views.converter.closure = &self->writer;
    account_init(&self->memory, settings->memory_budget / 4 * 3, shrink_views, &self->views);
    mailbox_open(&self->mailbox, loop);
    daemon_parts parts = {&self->writer, &self->views, &self->stats, .memory = &self->memory};
    self->server = (server){api_start(&self->api, parts, settings), &self->settings, &self->stats,
                            &self->listener, .mailbox = &self->mailbox};
    service_use_settings(self, settings);
    bool started = server_start(&self->server, loop, why);
    if (started)
        run_loop(self, loop);
    server_stop(&self->server);
    api_stop(&self->api);
    fetcher_stop(self->fetcher);
#if PROFHUB_FLEET
    fleet_stop(self->fleet);
#endif
    writer_stop(&self->writer);
    mailbox_close(&self->mailbox);
    account_destroy(&self->memory);
    view_cache_destroy(&self->views);
    return started;
}

bool service_run(service *self, const config *settings, uv_loop_t *loop, failure *why)
{
    self->settings = settings;
    if (!listener_open(&self->listener, settings->socket, why))
        return false;
    downloads_configure(settings);
    stats_init(&self->stats);
    bool served = writer_start(&self->writer, &self->settings, &self->stats, why) &&
                  serve(self, settings, loop, why);
    stats_destroy(&self->stats);
    listener_close(&self->listener);
    return served;
}
