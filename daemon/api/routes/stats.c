/* stats.c: the metrics as JSON, once or every second. */
#include "base/count.h"
#include "daemon/api/metric_table.h"
#include "daemon/api/problems.h"
#include "daemon/api/waiting_row.h"
#include "daemon/writer/writer.h"
#include "proto/refusal.h"

#include <time.h>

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

static void put_metric(const metric *row, void *out)
{
    if (row->kind == HISTOGRAM)
        put_percentiles(put_object(out, row->key), *row->spread);
    else
        put_count(out, row->key, row->value);
}

static json_object *new_stats(const api_call *call)
{
    json_object *reply = new_object();
    put_time(reply, "time", time(NULL));
    metrics_visit(call, put_metric, reply);
    put_problems(reply, call);
    if (call->req->settings->fleet.role != ROLE_NONE) {
        failure problem = stats_fleet_problem(call->daemon->stats, MOVING_DELTAS);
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
static void tick(void *closure)
{
    api_call *call = closure;
    request_reply(call->req, new_stats(call));
}

static void handle(api_call *call)
{
    if (request_switch(call->req, "follow")) {
        call->req->reply_type = "application/x-ndjson";
        request_follow(call->req, tick, call);
        return;
    }
    json_object *reply = new_stats(call);
    activity_visit(&call->daemon->stats->profiles, append_profile, put_array(reply, "profiles"));
    missing_binaries_visit(&call->daemon->stats->missing, append_waiting,
                           put_array(reply, "waiting"));
    request_reply(call->req, reply);
}

const endpoint stats_endpoint = {LANE_LOOP, .handle = handle};
