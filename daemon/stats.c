#include "daemon/stats.h"

#include "base/array.h"
#include "base/count.h"
#include "daemon/failure.h"

void stats_init(stats *self)
{
    *self = (stats){.started = uv_hrtime()};
    must(uv_mutex_init(&self->lock) == 0);
}

void stats_destroy(stats *self)
{
    uv_mutex_destroy(&self->lock);
}

static void note_latency(latencies *ring, uint64_t since)
{
    ring->recent[ring->count++ % LATENCY_SAMPLES] = (uv_hrtime() - since) / 1000;
}

void stats_note_commit(stats *self, ingested batch, uint64_t since)
{
    uv_mutex_lock(&self->lock);
    self->totals.fragments += batch.fragments;
    self->totals.bytes += batch.bytes;
    self->totals.duplicates += batch.duplicates;
    if (batch.fragments)
        note_latency(&self->commits, since);
    uv_mutex_unlock(&self->lock);
}

void stats_note_query(stats *self, uint64_t since)
{
    uv_mutex_lock(&self->lock);
    note_latency(&self->queries, since);
    uv_mutex_unlock(&self->lock);
}

void stats_note_refusal(stats *self)
{
    uv_mutex_lock(&self->lock);
    self->refusals++;
    uv_mutex_unlock(&self->lock);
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

void stats_put(stats *self, json_object *out)
{
    uv_mutex_lock(&self->lock);
    put_count(out, "uptime_seconds", (uv_hrtime() - self->started) / 1000000000);
    put_count(out, "fragments", self->totals.fragments);
    put_count(out, "bytes", self->totals.bytes);
    put_count(out, "duplicates", self->totals.duplicates);
    put_count(out, "refusals", self->refusals);
    put_count(out, "commits", self->commits.count);
    put_count(out, "queries", self->queries.count);
    put_percentiles(put_object(out, "commit_latency_us"), self->commits);
    put_percentiles(put_object(out, "query_latency_us"), self->queries);
    uv_mutex_unlock(&self->lock);
}
