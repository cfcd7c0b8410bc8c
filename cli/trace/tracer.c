#include "cli/trace/tracer.h"

#include "common/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

struct ph_tracer {
    ph_watch watch;
    ph_bursts *bursts;
};

/* Long bursts see more for each stop. Short ones keep a server's pauses short. */
static ph_burst_plan plan_bursts(const ph_trace_plan *plan)
{
    enum { SHORTEST_TICK_NS = 500000, TICK_NS_AT_FULL_COST = 100000 };
    /* The rest is for what cannot be measured, and for converting a command's samples. */
    const double spent = plan->targets.pids ? 0.8 : plan->wants_stacks ? 0.25 : 0.4;
    uint64_t tick_ns =
        MAX((uint64_t)((double)TICK_NS_AT_FULL_COST / plan->overhead), SHORTEST_TICK_NS);
    return (ph_burst_plan){.tick_ns =
                               MAX(tick_ns, plan->frequency ? 1000000000 / plan->frequency : 0),
                           .allowance = plan->overhead * spent,
                           .eases_off = !plan->targets.pids,
                           .instructions = plan->wants_stacks ? 4096 : 16384,
                           .wants_stacks = plan->wants_stacks,
                           .sink = plan->sink};
}

/* NULL, or why the process cannot be paused, to free(). */
static char *check_permission(pid_t process)
{
    int alarm = ph_alarm_open(process, 1000000);
    if (alarm < 0 && errno == EINVAL)
        return must_have(strdup("tracing needs Linux 5.13 or newer"));
    if (alarm < 0)
        return ph_sprintf(
            "perf_event_open fails (%s); tracing needs 'sysctl kernel.perf_event_paranoid=2' or "
            "lower, and a container must allow perf_event_open",
            strerror(errno));
    close(alarm);
    int error = ph_pause_check_permission(process);
    if (!error && kill(process, 0) != 0)
        error = errno;
    return error ? ph_sprintf("process %d cannot be attached to (%s): a debugger is attached, the "
                              "process is another user's, or ptrace is forbidden here",
                              process, strerror(error))
                 : NULL;
}

static char *attach(void *watch, pid_t process)
{
    char *why = check_permission(process);
    int error = why ? 0 : ph_watch_process(watch, process);
    return error ? ph_sprintf("process %d cannot be watched: %s", process, strerror(error)) : why;
}

static void free_tracer(ph_tracer *self)
{
    ph_bursts_close(self->bursts);
    free(self);
}

ph_tracer *ph_tracer_open(const ph_trace_plan *plan, char **why)
{
    const ph_burst_plan bursts = plan_bursts(plan);
    ph_tracer *self = must_have(calloc(1, sizeof *self));
    *why = ph_watch_open(&self->watch, &plan->targets, (ph_ticker){.period_ns = bursts.tick_ns});
    if (!*why) {
        const char *failure = NULL;
        self->bursts = ph_bursts_open(&bursts, &failure);
        *why = self->bursts ? ph_watch_each(&self->watch, attach, &self->watch)
                            : must_have(strdup(failure));
    }
    if (!*why)
        return self;
    ph_watch_cancel(&self->watch);
    free_tracer(self);
    return NULL;
}

static void drain(void *bursts, ph_ticker *ticker)
{
    const ph_event_visitor visitor = ph_bursts_visitor(bursts);
    ph_ticker_drain(ticker, &visitor);
}

/* Or the wait for the command would also report the stops of a burst. */
static void settle(void *bursts)
{
    ph_bursts_await(bursts);
}

int ph_tracer_run(ph_tracer *tracer, int *status)
{
    int error = ph_watch_run(&tracer->watch, &(ph_watcher){drain, settle, tracer->bursts}, status);
    free_tracer(tracer);
    return error;
}
