/* bursts.h: deciding at which ticks to take a burst, so that they cost no more than is allowed.
 *
 * Each tick earns some time, and each burst spends what it has cost the thread. A burst stands for
 * all ticks since the one before, so the pace does not skew the profile. */
#ifndef PH_CLI_TRACE_BURSTS_H
#define PH_CLI_TRACE_BURSTS_H

#include "cli/trace/code_map.h"
#include "cli/trace/events.h"
#include "cli/trace/pause.h"

/* Only one of these runs at a time. */
typedef struct {
    /* A process that is not wanted is left alone. */
    bool (*wants)(void *closure, const ph_code_map *map);
    void (*take_burst)(void *closure, const ph_code_map *map, const ph_burst *burst,
                       uint64_t weight);
    /* A tick that gave no burst, for the given reason. */
    void (*take_tick)(void *closure, const ph_code_map *map, uint64_t address, uint64_t weight,
                      ph_pause_outcome why);
    void *closure;
} ph_burst_sink;

typedef struct {
    uint64_t tick_ns;
    double allowance;     /* the share by which bursts may slow the process */
    bool eases_off;       /* once it has enough, so that a long command is hardly slowed */
    int64_t instructions; /* in a burst */
    bool wants_stacks;
    ph_burst_sink sink;
} ph_burst_plan;

typedef struct ph_bursts ph_bursts;

/* NULL, with the reason, where there is no emulator. */
ph_bursts *ph_bursts_open(const ph_burst_plan *plan, const char **why);

/* A tick may start a burst, on a thread of its own. */
ph_event_visitor ph_bursts_visitor(ph_bursts *bursts);

/* Both wait for those under way. The second accepts NULL. */
void ph_bursts_await(ph_bursts *bursts);
void ph_bursts_close(ph_bursts *bursts);

#endif
