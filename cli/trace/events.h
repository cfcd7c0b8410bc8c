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

/* Set the period and `poll`, an epoll descriptor that the ticks wake; zero the rest. */
typedef struct {
    uint64_t period_ns;
    int poll;
    PH_ARRAY(ph_cpu_ring) cpus;
    PH_ARRAY(int) events;
} ph_ticker;

/* Watches a thread, and all threads and processes that it starts. */
int ph_ticker_watch(ph_ticker *ticker, pid_t thread, bool from_next_exec);

typedef struct {
    void (*tick)(void *closure, ph_tick tick);
    void (*fork)(void *closure, uint32_t parent_thread); /* of a process, not a thread */
    void *closure;
} ph_event_visitor;

void ph_ticker_drain(ph_ticker *ticker, const ph_event_visitor *visit);
void ph_ticker_close(ph_ticker *ticker);

/* Without them there are no branch records either. Far quicker than asking perf. */
bool ph_has_hardware_counters(void);

/* A timer that ends with its descriptor, or at the thread's next exec. */
int ph_alarm_open(pid_t thread, uint64_t after_ns);

/* The same, but a hardware breakpoint, which rings as the thread comes to that instruction. */
int ph_alarm_open_at(pid_t thread, uint64_t address);

/* It then sends that thread the signal, so many times, with its descriptor as si_fd. */
int ph_alarm_start(int alarm, pid_t thread, int signal_number, int times);

#endif
