#include "cli/trace/bursts.h"

#include "common/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum { MOST_AT_ONCE = 32, HEAD_START_NS = 100000000, HEAD_START_COST_NS = 1000000 };

/* What a thread loses beyond the time that it is seen to stand still: the interrupt of a tick, and
 * the switches and cold caches of a stop. Virtual machines are slow at both. */
enum { TICK_COST_NS = 15000, STOP_COST_NS = 60000 };

/* A fork that is under way when we attach goes unseen, so a thread that keeps forking is spared. */
enum { FORKERS = 256, RECENT_FORK_NS = 50000000 };

typedef struct {
    ph_bursts *owner;
    pthread_t worker;
    bool is_used; /* so it has a worker to join */
    bool is_running;
    ph_tick tick;
    bool has_just_forked;
    uint64_t weight;
    uint64_t delay_ns;
    double advance_ns; /* of its cost */
} slot;

struct ph_bursts {
    ph_burst_plan plan;
    ph_emulator *emulator;
    pthread_mutex_t emulator_lock;
    pthread_mutex_t sink_lock; /* also for the files */
    ph_mapped_files files;
    pthread_mutex_t lock; /* for the rest */
    slot slots[MOST_AT_ONCE];
    uint64_t ticks; /* since the last burst */
    uint64_t last_tick;
    double run_ns;
    double credit_ns;
    double usual_cost_ns;
    unsigned seed;
    uint64_t last_fork[FORKERS]; /* by the low bits of the thread's id */
};

ph_bursts *ph_bursts_open(const ph_burst_plan *plan, const char **why)
{
    ph_emulator *emulator = ph_emulator_new(why);
    if (!emulator)
        return NULL;
    ph_pause_prepare();
    ph_bursts *self = must_have(malloc(sizeof *self));
    *self = (ph_bursts){.plan = *plan,
                        .emulator = emulator,
                        .emulator_lock = PTHREAD_MUTEX_INITIALIZER,
                        .sink_lock = PTHREAD_MUTEX_INITIALIZER,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .last_tick = ph_nanoseconds(CLOCK_MONOTONIC),
                        .usual_cost_ns = 10 * STOP_COST_NS,
                        .seed = (unsigned)getpid()};
    /* Of a process that was running before, it is not yet known which threads those are. */
    for (size_t i = 0; i < FORKERS && !plan->eases_off; i++)
        self->last_fork[i] = self->last_tick;
    return self;
}

/* Returns what it has cost the thread, in nanoseconds. */
static uint64_t take_burst(ph_bursts *self, const slot *job)
{
    const ph_burst_sink *sink = &self->plan.sink;
    ph_pause pause = {(pid_t)job->tick.thread, job->has_just_forked, .emulator = self->emulator,
                      .emulator_lock = &self->emulator_lock};
    /* An exec ends the alarm. So if it rings, the map that is read after this still holds. */
    pause.alarm = ph_alarm_open(pause.thread, job->delay_ns);
    bool is_denied = pause.alarm < 0 && errno == EACCES;
    ph_code_map map = {0};
    pthread_mutex_lock(&self->sink_lock);
    ph_code_map_read(&map, pause.thread, &self->files, PH_IDS_FROM_MEMORY);
    bool is_wanted = sink->wants(sink->closure, &map);
    pthread_mutex_unlock(&self->sink_lock);

    ph_burst burst = {.instructions = self->plan.instructions,
                      .wants_stack = self->plan.wants_stacks};
    ph_pause_outcome outcome = is_denied ? PH_NOT_PERMITTED : PH_THREAD_WENT_AWAY;
    if (is_wanted && pause.alarm >= 0)
        outcome = ph_pause_take_burst(&pause, &burst);
    else if (pause.alarm >= 0)
        close(pause.alarm);

    pthread_mutex_lock(&self->sink_lock);
    if (outcome == PH_TRACED)
        sink->take_burst(sink->closure, &map, &burst, job->weight);
    else
        sink->take_tick(sink->closure, &map, job->tick.address, job->weight, outcome);
    pthread_mutex_unlock(&self->sink_lock);
    free(map.items);
    free(burst.branches.items);
    free(burst.stack.items);
    return MAX(pause.paused_ns, pause.worked_ns + ph_nanoseconds(CLOCK_THREAD_CPUTIME_ID)) +
           (uint64_t)pause.stops * STOP_COST_NS;
}

static void *work(void *argument)
{
    slot *job = argument;
    ph_bursts *self = job->owner;
    double cost = (double)take_burst(self, job);
    pthread_mutex_lock(&self->lock);
    /* The first bursts are slow, and their debt would leave a short command hardly traced. */
    if (self->plan.eases_off && self->run_ns < (double)HEAD_START_NS)
        cost = MIN(cost, (double)HEAD_START_COST_NS);
    self->credit_ns += job->advance_ns - cost;
    self->usual_cost_ns += (cost - self->usual_cost_ns) / 8;
    job->is_running = false;
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* A paused thread may hold a lock that all others wait for. So many threads earn no more than one.
 */
static void earn(ph_bursts *self)
{
    const double hardest_ns = 8e9, least_allowance = 0.05;
    uint64_t now = ph_nanoseconds(CLOCK_MONOTONIC);
    double ran = (double)MIN(self->plan.tick_ns, now - self->last_tick);
    self->last_tick += (uint64_t)ran;
    self->last_tick = MAX(self->last_tick, now - 8 * self->plan.tick_ns);
    self->run_ns += ran;
    double allowance = self->plan.allowance;
    if (self->plan.eases_off && self->run_ns > hardest_ns)
        allowance = MAX(allowance * hardest_ns / self->run_ns, MIN(allowance, least_allowance));
    double earned = ran * (allowance - (double)TICK_COST_NS / (double)self->plan.tick_ns);
    self->credit_ns = MIN(self->credit_ns + earned, 2 * self->usual_cost_ns);
    self->ticks++;
}

static slot *free_slot(ph_bursts *self, uint32_t thread)
{
    slot *found = NULL;
    for (slot *at = self->slots + MOST_AT_ONCE; at-- > self->slots;) {
        if (at->is_running && at->tick.thread == thread)
            return NULL;
        found = at->is_running ? found : at;
    }
    return found;
}

static void start(ph_bursts *self, slot *job, ph_tick tick)
{
    /* Random, so that bursts do not fall into step with a loop. The kernel allows no less. */
    enum { LEAST_DELAY_NS = 10000, DELAY_RANGE_NS = 100000 };
    if (job->is_used)
        pthread_join(job->worker, NULL);
    *job = (slot){.owner = self,
                  .is_running = true,
                  .tick = tick,
                  .has_just_forked = ph_nanoseconds(CLOCK_MONOTONIC) <
                                     self->last_fork[tick.thread % FORKERS] + RECENT_FORK_NS,
                  .weight = self->ticks,
                  .delay_ns = LEAST_DELAY_NS + (unsigned)rand_r(&self->seed) % DELAY_RANGE_NS,
                  .advance_ns = self->usual_cost_ns};
    job->is_used = job->is_running = pthread_create(&job->worker, NULL, work, job) == 0;
    if (job->is_used) {
        self->credit_ns -= job->advance_ns;
        self->ticks = 0;
    }
}

static void on_tick(void *closure, ph_tick tick)
{
    ph_bursts *bursts = closure;
    pthread_mutex_lock(&bursts->lock);
    earn(bursts);
    slot *job = bursts->credit_ns >= 0 ? free_slot(bursts, tick.thread) : NULL;
    if (job)
        start(bursts, job, tick);
    pthread_mutex_unlock(&bursts->lock);
}

void ph_bursts_await(ph_bursts *bursts)
{
    for (size_t i = 0; i < MOST_AT_ONCE; i++) {
        if (bursts->slots[i].is_used)
            pthread_join(bursts->slots[i].worker, NULL);
        bursts->slots[i].is_used = false;
    }
}

static void on_fork(void *closure, uint32_t thread)
{
    ((ph_bursts *)closure)->last_fork[thread % FORKERS] = ph_nanoseconds(CLOCK_MONOTONIC);
}

ph_event_visitor ph_bursts_visitor(ph_bursts *bursts)
{
    return (ph_event_visitor){on_tick, on_fork, bursts};
}

void ph_bursts_close(ph_bursts *bursts)
{
    if (!bursts)
        return;
    ph_bursts_await(bursts);
    ph_mapped_files_clear(&bursts->files);
    ph_emulator_free(bursts->emulator);
    free(bursts);
}
