/* events.h: the kernel's timers of CPU time. They fire only while a thread runs its own code, and
 * so never interrupt a system call. Functions that return an int give -1 and errno on failure. */
#ifndef PH_CLI_TRACE_EVENTS_H
#define PH_CLI_TRACE_EVENTS_H

#include "base/array.h"

#include <stdint.h>
#include <sys/types.h>

/* A thread was seen running. */
typedef struct {
    uint64_t address;
    uint32_t process;
    uint32_t thread;
} ph_tick;

typedef struct {
    int fd;
    struct perf_event_mmap_page *ring;
} ph_cpu_ring;

/* Set the first three, and zero the rest. */
typedef struct {
    uint64_t period_ns;
    /* Then the kernel also reports execs and mappings of code, ends each record with its time, and
     * wakes `poll` only when a ring is half full. */
    bool is_recording;
    int poll; /* an epoll descriptor that the ticks wake */
    PH_ARRAY(ph_cpu_ring) cpus;
    PH_ARRAY(int) events;
} ph_ticker;

/* Watches a thread, and all threads and processes that it starts. */
int ph_ticker_watch(ph_ticker *ticker, pid_t thread, bool from_next_exec);

/* Takes the kernel's records out of the rings, one processor after another. */
struct perf_event_header;
typedef void (*ph_record_visitor)(void *closure, const struct perf_event_header *record);
void ph_ticker_read(ph_ticker *ticker, ph_record_visitor visit, void *closure);

typedef struct {
    void (*tick)(void *closure, ph_tick tick);
    void (*fork)(void *closure, uint32_t parent_thread); /* of a process, not a thread */
    void *closure;
} ph_event_visitor;

/* The same, for the ticks and forks alone. */
void ph_ticker_drain(ph_ticker *ticker, const ph_event_visitor *visit);
void ph_ticker_close(ph_ticker *ticker);

/* Whether this process may have a timer on itself. */
bool ph_may_sample(void);

/* For an errno that says no: a sentence to free(), with the rights that sampling takes. */
char *ph_sampling_refusal(int error);

/* Without them there are no branch records either. Far quicker than asking perf. */
bool ph_has_hardware_counters(void);

/* A timer that ends with its descriptor, or at the thread's next exec. */
int ph_alarm_open(pid_t thread, uint64_t after_ns);

/* The same, but a hardware breakpoint, which rings as the thread comes to that instruction. */
int ph_alarm_open_at(pid_t thread, uint64_t address);

/* It then sends that thread the signal, so many times, with its descriptor as si_fd. */
int ph_alarm_start(int alarm, pid_t thread, int signal_number, int times);

#endif
