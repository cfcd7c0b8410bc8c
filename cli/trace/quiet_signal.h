/* quiet_signal.h: a signal that stops a thread for its tracer, and does nothing without one. */
#ifndef PH_CLI_TRACE_QUIET_SIGNAL_H
#define PH_CLI_TRACE_QUIET_SIGNAL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    bool is_alive;
    bool has_tracer;
    uint64_t blocked;
    int number; /* 0 if the thread now blocks or handles every such signal */
    /* The kernel does not drop an ignored SIGCHLD for a thread that has a tracer. It interrupts
     * an epoll_wait(): of another thread if this one is stopped, and that cannot be mended. */
    bool child_would_disturb;
} ph_quiet_signal;

/* A thread may open its mask only while it waits, so what was seen blocked before counts too. */
ph_quiet_signal ph_quiet_signal_of(pid_t thread, uint64_t blocked_before);

/* One that is under a second old, and so may well be about to end. */
bool ph_thread_has_young_child(pid_t thread);

#endif
