/* cpu.h: all that the tracer knows about a processor. x86_64.c is the one implementation.
 *
 * The tracer does not step a thread. It pauses it once, and runs ahead on a copy of its registers
 * and memory to see which branches the thread is about to take. The thread is never changed. */
#ifndef PH_CLI_TRACE_CPU_H
#define PH_CLI_TRACE_CPU_H

#include "cli/trace/burst.h"

#include <signal.h>
#include <sys/types.h>

/* For one caller at a time. */
typedef struct ph_emulator ph_emulator;

/* NULL, with the reason, on a processor or a system where it cannot work. There may be only one, as
 * it takes over the signals of faults. */
ph_emulator *ph_emulator_new(const char **why);
void ph_emulator_free(ph_emulator *emulator);

/* At times the stack pointer is the traced thread's. So a thread that runs it needs an alternate
 * signal stack of this size, and must block each signal whose handler does not use that. */
enum { PH_SIGNAL_STACK = 128 << 10 };

/* Adds the next branches of a thread that is stopped under the caller's ptrace(). Returns the
 * address that a system call returns to, if the burst can go on from there; or else 0. */
uint64_t ph_emulator_run(ph_emulator *emulator, pid_t thread, ph_burst *burst);

/* The rest is for such a stopped thread too. */
typedef struct {
    uint64_t address;
    bool was_interrupted; /* in a system call */
} ph_thread_position;

ph_thread_position ph_thread_position_of(pid_t thread);

/* At the delivery of a signal: makes a system call that it interrupted start again, unless a
 * handler runs. Without a tracer, the kernel would have dropped an ignored signal unseen. */
void ph_thread_undo_interruption(pid_t thread);

#endif
