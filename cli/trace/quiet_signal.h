/* quiet_signal.h: a signal that stops a thread for its tracer, and does nothing without one. */
#ifndef PH_CLI_TRACE_QUIET_SIGNAL_H
#define PH_CLI_TRACE_QUIET_SIGNAL_H

#include <sys/types.h>

/* 0 if the thread now blocks or handles every such signal, or if a stop could disturb another. */
int ph_quiet_signal_of(pid_t thread);

#endif
