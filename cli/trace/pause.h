/* pause.h: taking one burst from one thread, without harm to it.
 *
 * - The tracer is attached only for the burst. It attaches from a thread that ends right after it,
 * as that is the only way to let go of a thread without stopping it once more.
 * - The thread is stopped by an alarm, so never inside a system call, and by a signal that would
 *   do nothing if the tracer were gone.
 * - A stop is only peeked at, so the thread's own signal is delivered even if the tracer is killed.
 * - Its memory and registers are never written, except to restart a call that the tracer's
 *   presence has interrupted. */
#ifndef PH_CLI_TRACE_PAUSE_H
#define PH_CLI_TRACE_PAUSE_H

#include "cli/trace/cpu.h"

#include <pthread.h>

typedef enum {
    PH_TRACED,
    PH_THREAD_WENT_AWAY,
    PH_NOT_PERMITTED,
    PH_NO_QUIET_SIGNAL
} ph_pause_outcome;

typedef struct {
    pid_t thread;
    bool has_just_forked;
    int alarm; /* open and not yet started; ph_pause_take_burst() closes it */
    ph_emulator *emulator;
    pthread_mutex_t *emulator_lock;
    /* What it has cost the thread. */
    unsigned stops;
    uint64_t paused_ns;
    uint64_t worked_ns; /* by the tracer, perhaps on the processor that the thread wanted */
} ph_pause;

/* Once, before any burst. It takes over SIGALRM. */
void ph_pause_prepare(void);

ph_pause_outcome ph_pause_take_burst(ph_pause *pause, ph_burst *burst);

/* Returns 0, or the errno that attaching would give. It does not attach, as even that can disturb.
 */
int ph_pause_check_permission(pid_t thread);

uint64_t ph_nanoseconds(clockid_t clock);

#endif
