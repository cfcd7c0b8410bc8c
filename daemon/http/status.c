#include "daemon/http/status.h"

#include "base/count.h"
#include "daemon/http/figures.h"

#include <time.h>

bool handle_health(request *req, database *db)
{
    (void)db;
    if (!writer_is_healthy(&req->service->writer, &req->why))
        return true;
    json_object *reply = new_object();
    expiry held = writer_held_removal(&req->service->writer);
    put_text(reply, "status", held.windows ? "warning" : "ok");
    if (held.windows)
        append_text(put_array(reply, "warnings"), describe_hold(held).message);
    request_reply(req, reply);
    return true;
}

static int compare_latencies(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ph_compare(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void put_percentiles(json_object *out, latencies ring)
{
    size_t count = ring.count < LATENCY_SAMPLES ? ring.count : LATENCY_SAMPLES;
    ph_sort(ring.recent, count, sizeof *ring.recent, compare_latencies, NULL);
    put_count(out, "p50", ring.recent[count / 2]);
    put_count(out, "p99", ring.recent[count * 99 / 100]);
}

static void put_figure(const figure *row, void *out)
{
    if (row->kind == HISTOGRAM)
        put_percentiles(put_object(out, row->key), *row->spread);
    else
        put_count(out, row->key, row->value);
}

static json_object *new_stats(service *daemon)
{
    json_object *reply = new_object();
    put_time(reply, "time", time(NULL));
    figures_visit(daemon, put_figure, reply);
    expiry held = writer_held_removal(&daemon->writer);
    if (held.windows)
        append_text(put_array(reply, "warnings"), describe_hold(held).message);
    if (daemon->fleet.settings) {
        failure problem = fleet_problem(&daemon->fleet);
        put_text(reply, "fleet_problem", problem.code ? problem.error.message : NULL);
    }
    return reply;
}

static void append_refusal(json_object *refusals, const past_refusal *refusal)
{
    json_object *out = append_object(refusals);
    put_time(out, "time", refusal->time);
    put_count(out, "status", failure_http_status(refusal->code));
    put_text(out, "code", failure_name(refusal->code));
    put_text(out, "message", refusal->message);
    if (refusal->line)
        put_count(out, "line", refusal->line);
}

static void append_profile(const profile_activity *profile, void *profiles)
{
    json_object *out = append_object(profiles);
    put_text(out, "name", profile->name);
    if (profile->is_stored)
        put_time(out, "last_push", profile->last_push);
    else
        put_value(out, "last_push", NULL);
    put_count(out, "refusals", profile->refusals);
    json_object *recent = put_array(out, "recent_refusals");
    for (size_t i = 0; i < RECENT_REFUSALS && profile->recent[i].message; i++)
        append_refusal(recent, &profile->recent[i]);
}

/* Without the profiles, which could make a line longer than the stream holds. */
static void stream_stats(request *req)
{
    request_reply(req, new_stats(req->service));
    stream_offer(req->stream, req->reply, strlen(req->reply));
}

bool handle_stats(request *req, database *db)
{
    (void)db;
    bool follow = false;
    if (!request_switch(req, "follow", &follow))
        return true;
    if (follow) {
        request_describe_stream(req, "application/x-ndjson", NULL);
        req->tick = stream_stats;
    } else {
        json_object *reply = new_stats(req->service);
        activity_visit(&req->service->stats.profiles, append_profile, put_array(reply, "profiles"));
        request_reply(req, reply);
    }
    return true;
}
