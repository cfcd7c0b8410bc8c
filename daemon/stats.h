/* stats.h: the daemon's counters and latencies. Any thread may call these. */
#ifndef PROFHUBD_STATS_H
#define PROFHUBD_STATS_H

#include "daemon/activity.h"

#include <stdatomic.h>

enum { LATENCY_SAMPLES = 1024, LATENCY_BUCKETS = 11 };

/* Each bucket's upper end. All latencies are in microseconds. */
extern const uint64_t latency_bounds[LATENCY_BUCKETS];

typedef struct {
    uint64_t count;
    uint64_t sum;
    uint64_t at_most[LATENCY_BUCKETS];
    uint64_t recent[LATENCY_SAMPLES]; /* a ring */
} latencies;

typedef struct {
    uint64_t fragments;
    uint64_t bytes;
    uint64_t duplicates;
} ingested;

typedef struct {
    ingested totals;
    uint64_t refusals;
    latencies commits;
    latencies queries;
} tallies;

typedef struct {
    uint64_t started;
    _Atomic uint64_t faults;         /* replies of 500 or 507 */
    _Atomic uint64_t failed_commits; /* also of folding and maintenance */
    activity profiles;
    uv_mutex_t lock; /* for the tallies */
    tallies counted;
} stats;

void stats_init(stats *self);
void stats_destroy(stats *self);

/* `since` is a reading of uv_hrtime(). */
void stats_note_commit(stats *self, ingested batch, uint64_t since);
void stats_note_query(stats *self, uint64_t since);

/* `profile` is as the client sent it, or NULL. */
void stats_note_refusal(stats *self, const char *profile, const failure *why);

tallies stats_read(stats *self);

#endif
