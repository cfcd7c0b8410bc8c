#include "cli/trace/pause.h"

#include "cli/trace/events.h"
#include "cli/trace/quiet_signal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* How long to wait for a thread that sleeps. A burst that ended at every blocking call would
 * seldom see the code that follows one. */
enum { PATIENCE_NS = 50000000, MOST_SYSTEM_CALLS = 32 };

/* A fork ends the burst, and the child waits until the tracer has let go of its parent. */
static const long OPTIONS =
    PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC;

enum { NOT_STOPPED = -1 };

typedef struct {
    ph_pause *pause;
    int signal_number; /* of the alarm */
    int alarm;         /* its descriptor, even once it is closed */
    uint64_t deadline;
    uint64_t stopped_at;
} attachment;

uint64_t ph_nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Set by an alarm that rings for the tracer's own thread, as opposed to its deadline. */
static _Thread_local volatile sig_atomic_t has_rung;

static void end_wait(int number, siginfo_t *details, void *context)
{
    (void)number;
    (void)context;
    has_rung |= details->si_code != SI_TIMER;
}

void ph_pause_prepare(void)
{
    const struct sigaction action = {.sa_sigaction = end_wait, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGALRM, &action, NULL);
}

/* Returns the signal of the stop, with any ptrace event above its low byte. */
static int look_for_stop(attachment *self, int options)
{
    siginfo_t report = {0};
    options |= WSTOPPED | WEXITED | WNOWAIT | __WALL | (has_rung ? WNOHANG : 0);
    while (waitid(P_PID, (id_t)self->pause->thread, &report, options) != 0 && errno == EINTR &&
           !has_rung && ph_nanoseconds(CLOCK_MONOTONIC) < self->deadline)
        continue;
    if (!report.si_pid || report.si_code != CLD_TRAPPED)
        return NOT_STOPPED;
    self->stopped_at = ph_nanoseconds(CLOCK_MONOTONIC);
    self->pause->stops++;
    return report.si_status;
}

static void resume(attachment *self, enum __ptrace_request how, int signal_number)
{
    self->pause->paused_ns += ph_nanoseconds(CLOCK_MONOTONIC) - self->stopped_at;
    ptrace(how, self->pause->thread, NULL, (long)signal_number);
}

static bool is_our_alarm(const attachment *self, int stop)
{
    siginfo_t details;
    return stop == self->signal_number &&
           ptrace(PTRACE_GETSIGINFO, self->pause->thread, NULL, &details) == 0 &&
           (details.si_code == POLL_HUP || details.si_code == SI_SIGIO) &&
           details.si_fd == self->alarm;
}

static void let_go(attachment *self, int stop)
{
    if (stop == NOT_STOPPED)
        return;
    bool is_signal = stop < NSIG;
    /* The second is how SIGCONT shows. */
    if (is_signal || stop == (SIGTRAP | PTRACE_EVENT_STOP << 8))
        ph_thread_undo_interruption(self->pause->thread);
    resume(self, PTRACE_DETACH, is_signal && !is_our_alarm(self, stop) ? stop : 0);
}

/* Lets the real thread catch up, and make the call that returns to that address. ptrace could stop
 * it at the call itself, but losing the tracer there would make a blocking call fail with EINTR. */
static bool run_to(attachment *self, uint64_t address, int *stop)
{
    ph_pause *pause = self->pause;
    int breakpoint = ph_alarm_open_at(pause->thread, address);
    if (breakpoint < 0)
        return false;
    if (ph_alarm_start(breakpoint, pause->thread, self->signal_number, 1) != 0) {
        close(breakpoint);
        return false;
    }
    close(pause->alarm);
    pause->alarm = self->alarm = breakpoint;
    resume(self, PTRACE_CONT, 0);
    *stop = look_for_stop(self, 0);
    return is_our_alarm(self, *stop) && ph_thread_position_of(pause->thread).address == address;
}

static bool expects_disturbing_child(const ph_pause *pause, ph_quiet_signal signal)
{
    return signal.child_would_disturb &&
           (pause->has_just_forked || ph_thread_has_young_child(pause->thread));
}

/* A fork that began before we attached is not reported. It is over once the thread has run its own
 * code again, and then its child shows. */
static bool await_user_code(attachment *self)
{
    enum { PERIOD_NS = 20000, RINGS = 8 };
    int alarm = ph_alarm_open(self->pause->thread, PERIOD_NS);
    if (alarm < 0)
        return false;
    int stop =
        ph_alarm_start(alarm, gettid(), SIGALRM, RINGS) == 0 ? look_for_stop(self, 0) : NOT_STOPPED;
    close(alarm);
    let_go(self, stop);
    bool has_run = has_rung && stop == NOT_STOPPED;
    has_rung = false;
    return has_run;
}

/* Whoever has the emulator may be waiting for a page that this very thread is to supply. */
static uint64_t emulate(const ph_pause *pause, ph_burst *burst)
{
    enum { SECOND = 1000000000 };
    uint64_t until = ph_nanoseconds(CLOCK_REALTIME) + PATIENCE_NS;
    const struct timespec limit = {(time_t)(until / SECOND), (long)(until % SECOND)};
    if (pthread_mutex_timedlock(pause->emulator_lock, &limit) != 0)
        return 0;
    uint64_t after_call = ph_emulator_run(pause->emulator, pause->thread, burst);
    pthread_mutex_unlock(pause->emulator_lock);
    return after_call;
}

static void trace(attachment *self, ph_burst *burst)
{
    ph_pause *pause = self->pause;
    int stop = look_for_stop(self, 0);
    bool goes_on =
        is_our_alarm(self, stop) && !ph_thread_position_of(pause->thread).was_interrupted;
    for (unsigned calls = 0; goes_on; calls++) {
        uint64_t after_call = emulate(pause, burst);
        /* Unless a breakpoint has brought it here, one at the same place would ring at once. */
        if (!calls && after_call == ph_thread_position_of(pause->thread).address)
            break;
        goes_on = after_call && calls < MOST_SYSTEM_CALLS &&
                  ph_nanoseconds(CLOCK_MONOTONIC) < self->deadline &&
                  run_to(self, after_call, &stop);
    }
    close(pause->alarm);
    pause->alarm = -1;
    /* It may have rung just now. */
    let_go(self, stop == NOT_STOPPED ? look_for_stop(self, WNOHANG) : stop);
}

static void set_alarm_and_trace(attachment *self, uint64_t blocked_before, ph_burst *burst)
{
    pid_t thread = self->pause->thread;
    ph_quiet_signal signal = ph_quiet_signal_of(thread, blocked_before);
    self->signal_number = expects_disturbing_child(self->pause, signal) ? 0 : signal.number;
    if (self->signal_number && ph_alarm_start(self->alarm, thread, self->signal_number, 1) == 0)
        trace(self, burst);
}

/* It goes on ticking, in case the first comes between two waits. */
static bool start_deadline(attachment *self, timer_t *timer)
{
    struct sigevent wake = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM};
    wake._sigev_un._tid = gettid();
    self->deadline = ph_nanoseconds(CLOCK_MONOTONIC) + PATIENCE_NS;
    if (timer_create(CLOCK_MONOTONIC, &wake, timer) != 0)
        return false;
    timer_settime(*timer, 0, &(struct itimerspec){{0, PATIENCE_NS / 10}, {0, PATIENCE_NS}}, NULL);
    return true;
}

static ph_pause_outcome attach_and_trace(ph_pause *pause, ph_burst *burst)
{
    ph_quiet_signal signal = ph_quiet_signal_of(pause->thread, 0);
    if (!signal.is_alive)
        return PH_THREAD_WENT_AWAY;
    if (!signal.number || expects_disturbing_child(pause, signal))
        return PH_NO_QUIET_SIGNAL;
    if (ptrace(PTRACE_SEIZE, pause->thread, NULL, OPTIONS) != 0)
        return errno == ESRCH ? PH_THREAD_WENT_AWAY : PH_NOT_PERMITTED;
    attachment self = {pause, .alarm = pause->alarm};
    timer_t timer;
    if (start_deadline(&self, &timer)) {
        if (await_user_code(&self))
            set_alarm_and_trace(&self, signal.blocked, burst);
        timer_delete(timer);
    }
    return burst->branches.count ? PH_TRACED : PH_THREAD_WENT_AWAY;
}

/* On a busy machine a stopped thread also waits while this one waits for a processor. */
static uint64_t time_spent_waiting_to_run(void)
{
    char fields[96] = "";
    FILE *file = fopen("/proc/thread-self/schedstat", "re");
    const char *second = file && fgets(fields, sizeof fields, file) ? strchr(fields, ' ') : NULL;
    if (file)
        fclose(file);
    return second ? strtoull(second, NULL, 10) : 0;
}

typedef struct {
    ph_pause *pause;
    ph_burst *burst;
    ph_pause_outcome outcome;
    pid_t tracer;
} visit;

static void *take_burst(void *argument)
{
    visit *self = argument;
    self->tracer = gettid();
    static const int let_through[] = {SIGALRM, SIGFPE, SIGILL, SIGSEGV, SIGBUS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < PH_LENGTH(let_through); i++)
        sigdelset(&blocked, let_through[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    char signal_stack[PH_SIGNAL_STACK];
    stack_t former;
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, &former);
    uint64_t waited = time_spent_waiting_to_run();
    self->outcome = attach_and_trace(self->pause, self->burst);
    if (self->pause->stops)
        self->pause->paused_ns += time_spent_waiting_to_run() - waited;
    self->pause->worked_ns = ph_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    sigaltstack(&former, NULL);
    return NULL;
}

ph_pause_outcome ph_pause_take_burst(ph_pause *pause, ph_burst *burst)
{
    visit self = {pause, burst, .outcome = PH_THREAD_WENT_AWAY};
    pthread_t thread;
    if (pthread_create(&thread, NULL, take_burst, &self) == 0) {
        pthread_join(thread, NULL);
        /* A thread can be joined before the kernel has let go of what it traced. */
        while (tgkill(getpid(), self.tracer, 0) == 0)
            usleep(20);
    }
    if (pause->alarm >= 0)
        close(pause->alarm);
    return self.outcome;
}

int ph_pause_check_permission(pid_t thread)
{
    /* Reading takes the same right as attaching. Nothing lies at address 0. */
    char byte;
    if (process_vm_readv(thread, &(struct iovec){&byte, 1}, 1, &(struct iovec){NULL, 1}, 1, 0) <
            0 &&
        errno != EFAULT)
        return errno;
    /* It is not our tracee, so anything but ESRCH comes from a filter on system calls. */
    if (ptrace(PTRACE_GETSIGINFO, thread, NULL, &(siginfo_t){0}) != 0 && errno != ESRCH)
        return errno;
    return ph_quiet_signal_of(thread, 0).has_tracer ? EPERM : 0;
}
