#include "cli/trace/pause.h"

#include "cli/trace/events.h"
#include "cli/trace/quiet_signal.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* How long to wait for a thread that sleeps. A burst that ended at every blocking call would
 * seldom see the code that follows one. */
enum { PATIENCE_NS = 50000000, MOST_SYSTEM_CALLS = 32 };

/* Not a real signal, so a thread that outlives its tracer at such a stop gets none. */
enum { SYSTEM_CALL_STOP = SIGTRAP | 0x80 };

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

static void end_wait(int number)
{
    (void)number;
}

void ph_pause_prepare(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_wait, .sa_flags = SA_ONSTACK}, NULL);
}

/* Returns the signal of the stop, with any ptrace event above its low byte. */
static int await_stop(attachment *self)
{
    siginfo_t report = {0};
    const int options = WSTOPPED | WEXITED | WNOWAIT | __WALL;
    while (waitid(P_PID, (id_t)self->pause->thread, &report, options) != 0) {
        if (errno != EINTR || ph_nanoseconds(CLOCK_MONOTONIC) >= self->deadline) {
            waitid(P_PID, (id_t)self->pause->thread, &report, options | WNOHANG);
            break;
        }
    }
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
    if (is_signal)
        ph_thread_undo_interruption(self->pause->thread);
    resume(self, PTRACE_DETACH, is_signal && !is_our_alarm(self, stop) ? stop : 0);
}

/* Lets the real thread catch up, and make the call that returns to that address. False if it comes
 * to another stop instead. */
static bool follow_system_call(attachment *self, uint64_t address, int *stop)
{
    for (int entry_and_exit = 0; entry_and_exit < 2; entry_and_exit++) {
        resume(self, PTRACE_SYSCALL, 0);
        *stop = await_stop(self);
        if (*stop != SYSTEM_CALL_STOP)
            return false;
        ph_thread_position position = ph_thread_position_of(self->pause->thread);
        if (position.was_interrupted) {
            /* On to the signal that did it. */
            resume(self, PTRACE_CONT, 0);
            *stop = await_stop(self);
        }
        if (position.was_interrupted || position.address != address)
            return false;
    }
    return true;
}

static void trace(attachment *self, ph_burst *burst)
{
    ph_pause *pause = self->pause;
    int stop = await_stop(self);
    bool goes_on =
        is_our_alarm(self, stop) && !ph_thread_position_of(pause->thread).was_interrupted;
    if (!goes_on) {
        close(pause->alarm);
        pause->alarm = -1;
    }
    for (unsigned calls = 0; goes_on; calls++) {
        pthread_mutex_lock(pause->emulator_lock);
        uint64_t after_call = ph_emulator_run(pause->emulator, pause->thread, burst);
        pthread_mutex_unlock(pause->emulator_lock);
        goes_on = after_call && calls < MOST_SYSTEM_CALLS &&
                  ph_nanoseconds(CLOCK_MONOTONIC) < self->deadline &&
                  follow_system_call(self, after_call, &stop);
    }
    let_go(self, stop);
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
    attachment self = {pause, ph_quiet_signal_of(pause->thread), .alarm = pause->alarm};
    timer_t timer;
    if (!self.signal_number)
        return PH_NO_QUIET_SIGNAL;
    if (ptrace(PTRACE_SEIZE, pause->thread, NULL, (long)PTRACE_O_TRACESYSGOOD) != 0)
        return errno == ESRCH ? PH_THREAD_WENT_AWAY : PH_NOT_PERMITTED;
    if (start_deadline(&self, &timer)) {
        if (ph_alarm_start(pause->alarm, pause->thread, self.signal_number) == 0)
            trace(&self, burst);
        timer_delete(timer);
    }
    return burst->branches.count ? PH_TRACED : PH_THREAD_WENT_AWAY;
}

ph_pause_outcome ph_pause_take_burst(ph_pause *pause, ph_burst *burst)
{
    static const int let_through[] = {SIGALRM, SIGFPE, SIGILL, SIGSEGV, SIGBUS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < PH_LENGTH(let_through); i++)
        sigdelset(&blocked, let_through[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    char signal_stack[PH_SIGNAL_STACK];
    stack_t former;
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, &former);
    ph_pause_outcome outcome = attach_and_trace(pause, burst);
    sigaltstack(&former, NULL);
    if (pause->alarm >= 0)
        close(pause->alarm);
    return outcome;
}
