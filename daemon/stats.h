/* stats.h: the daemon's counters and recent latencies. Any thread may call these. */
#ifndef PROFHUBD_STATS_H
#define PROFHUBD_STATS_H

#include "proto/json.h"

#include <uv.h>

enum { LATENCY_SAMPLES = 1024 };

typedef struct {
    uint64_t count;
    uint64_t recent[LATENCY_SAMPLES]; /* microseconds, as a ring */
} latencies;

typedef struct {
    uint64_t fragments;
    uint64_t bytes;
    uint64_t duplicates;
} ingested;

typedef struct {
    uv_mutex_t lock;
    uint64_t started;
    ingested totals;
    uint64_t refusals;
    latencies commits;
    latencies queries;
} stats;

void stats_init(stats *self);
void stats_destroy(stats *self);

/* `since` is a reading of uv_hrtime(). */
void stats_note_commit(stats *self, ingested batch, uint64_t since);
void stats_note_query(stats *self, uint64_t since);
void stats_note_refusal(stats *self);

void stats_put(stats *self, json_object *out);

#endif
