#include "cli/trace/tracer.h"

#include "cli/system/process.h"
#include "cli/trace/launch.h"
#include "common/memory.h"

#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

struct ph_tracer {
    ph_trace_plan plan;
    ph_launch launch;    /* without a process for --pid */
    struct rlimit files; /* as it was */
    ph_ticker ticker;
    ph_bursts *bursts;
    PH_ARRAY(int) endings; /* a descriptor for each process, which wakes when that ends */
};

/* A signal handler may run on any thread. */
static _Atomic bool is_tracing;
static _Atomic pid_t running_command;

/* Long bursts see more for each stop. Short ones keep a server's pauses short. */
static ph_burst_plan plan_bursts(const ph_trace_plan *plan)
{
    enum { SHORTEST_TICK_NS = 500000, TICK_NS_AT_FULL_COST = 100000 };
    /* The rest is for what cannot be measured, and for converting a command's samples. */
    const double spent = plan->pids ? 0.8 : plan->wants_stacks ? 0.25 : 0.4;
    uint64_t tick_ns =
        MAX((uint64_t)((double)TICK_NS_AT_FULL_COST / plan->overhead), SHORTEST_TICK_NS);
    return (ph_burst_plan){.tick_ns =
                               MAX(tick_ns, plan->frequency ? 1000000000 / plan->frequency : 0),
                           .allowance = plan->overhead * spent,
                           .eases_off = !plan->pids,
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

static int watch_threads(ph_tracer *self, pid_t process)
{
    char *path = ph_sprintf("/proc/%d/task", process);
    DIR *threads = opendir(path);
    free(path);
    int error = 0;
    for (const struct dirent *entry; threads && !error && (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread && ph_ticker_watch(&self->ticker, thread, !self->plan.pids) && errno != ESRCH)
            error = errno;
    }
    if (threads)
        closedir(threads);
    return error;
}

/* NULL, or why not, to free(). */
static char *watch(ph_tracer *self, pid_t process)
{
    char *why = check_permission(process);
    if (why)
        return why;
    int ending = (int)syscall(SYS_pidfd_open, process, 0);
    if (ending >= 0)
        PH_APPEND(&self->endings, ending);
    struct epoll_event once = {.events = EPOLLIN | EPOLLONESHOT, .data.fd = -1};
    int error = ending < 0 || epoll_ctl(self->ticker.poll, EPOLL_CTL_ADD, ending, &once) != 0
                    ? errno
                    : watch_threads(self, process);
    return error ? ph_sprintf("process %d cannot be watched: %s", process, strerror(error)) : NULL;
}

static char *watch_all(ph_tracer *self)
{
    /* Each thread takes a descriptor for each processor. */
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){self->files.rlim_max, self->files.rlim_max});
    if (!self->plan.pids)
        return watch(self, self->launch.process);
    char *why = NULL;
    for (char *at = (char *)self->plan.pids; *at && !why; at += *at == ',') {
        pid_t process = (pid_t)strtol(at, &at, 10);
        why = watch(self, process);
        if (why && kill(process, 0) != 0 && errno == ESRCH) { /* it has just ended */
            free(why);
            why = NULL;
        }
    }
    return why;
}

static void free_tracer(ph_tracer *self)
{
    ph_ticker_close(&self->ticker);
    ph_bursts_close(self->bursts);
    for (size_t i = 0; i < self->endings.count; i++)
        close(self->endings.items[i]);
    free(self->endings.items);
    close(self->ticker.poll);
    setrlimit(RLIMIT_NOFILE, &self->files);
    free(self);
}

ph_tracer *ph_tracer_open(const ph_trace_plan *plan, char **why)
{
    assert(plan->pids || plan->command[0]);
    const ph_burst_plan bursts = plan_bursts(plan);
    ph_tracer *self = must_have(malloc(sizeof *self));
    *self = (ph_tracer){*plan, .ticker = {bursts.tick_ns, .poll = epoll_create1(EPOLL_CLOEXEC)}};
    getrlimit(RLIMIT_NOFILE, &self->files);
    int error = plan->pids ? 0 : ph_launch_prepare(&self->launch, plan->command);
    const char *failure = error ? strerror(error) : NULL;
    if (!failure)
        self->bursts = ph_bursts_open(&bursts, &failure);
    *why = failure ? must_have(strdup(failure)) : watch_all(self);
    if (!*why)
        return self;
    if (self->launch.process > 0)
        ph_launch_cancel(&self->launch);
    free_tracer(self);
    return NULL;
}

/* A tracer that is stopped, as by Ctrl-Z, must not have a thread paused. */
static void stop_if_asked(ph_tracer *self, const sigset_t *stops)
{
    sigset_t pending;
    sigpending(&pending);
    if (!sigismember(&pending, SIGTSTP) && !sigismember(&pending, SIGTTIN) &&
        !sigismember(&pending, SIGTTOU))
        return;
    ph_bursts_await(self->bursts);
    pthread_sigmask(SIG_UNBLOCK, stops, NULL);
    pthread_sigmask(SIG_BLOCK, stops, NULL);
}

static void trace(ph_tracer *self)
{
    enum { LOOK_UP_MS = 100, EVENTS = 16 };
    uint64_t end = self->plan.pids
                       ? ph_nanoseconds(CLOCK_MONOTONIC) + self->plan.seconds * 1000000000
                       : UINT64_MAX;
    size_t running = self->endings.count;
    const ph_event_visitor visitor = ph_bursts_visitor(self->bursts);
    sigset_t stops, former;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTSTP);
    sigaddset(&stops, SIGTTIN);
    sigaddset(&stops, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &stops, &former);
    while (running && is_tracing && ph_nanoseconds(CLOCK_MONOTONIC) < end) {
        struct epoll_event events[EVENTS];
        for (int i = epoll_wait(self->ticker.poll, events, EVENTS, LOOK_UP_MS); i-- > 0;)
            running -= events[i].data.fd < 0;
        ph_ticker_drain(&self->ticker, &visitor);
        stop_if_asked(self, &stops);
    }
    ph_bursts_await(self->bursts);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
}

int ph_tracer_run(ph_tracer *tracer, int *status)
{
    pid_t command = tracer->launch.process;
    *status = 0;
    is_tracing = true;
    running_command = command;
    int error = command ? ph_launch_run(&tracer->launch) : 0;
    if (!error)
        trace(tracer);
    /* First, or the wait below would also report the stops of a burst. */
    free_tracer(tracer);
    bool was_interrupted = !is_tracing;
    is_tracing = false;
    if (command && !error) {
        if (was_interrupted)
            ph_tracer_terminate();
        ph_process_await(command, status);
    }
    running_command = 0;
    *status = was_interrupted ? 0 : *status;
    return error;
}

bool ph_tracer_interrupt(void)
{
    bool was_tracing = is_tracing;
    is_tracing = false;
    return was_tracing;
}

void ph_tracer_terminate(void)
{
    if (running_command)
        kill(running_command, SIGTERM);
}
