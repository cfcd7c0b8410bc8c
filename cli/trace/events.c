#include "cli/trace/events.h"

#include "cli/system/input.h"
#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct perf_event_attr user_timer(uint64_t period_ns)
{
    return (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof(struct perf_event_attr),
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = period_ns,
                                    .wakeup_events = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
}

static int open_event(struct perf_event_attr *kind, pid_t thread, int cpu)
{
    return (int)syscall(SYS_perf_event_open, kind, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* A recording's rings take a quarter of the memory that the kernel lets any user lock for them. */
static size_t ring_bytes(const ph_ticker *ticker)
{
    enum { LEAST_PAGES = 2, RECORDING_BYTES = 128 << 10 };
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return page + MAX(LEAST_PAGES * page, ticker->is_recording ? RECORDING_BYTES : 0U);
}

/* The kernel lets only the events of one CPU share a ring. */
static int attach_to_ring(ph_ticker *ticker, ph_cpu_ring *cpu, int event)
{
    if (cpu->ring)
        return ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, cpu->fd);
    void *ring = mmap(NULL, ring_bytes(ticker), PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    if (ring == MAP_FAILED)
        return -1;
    *cpu = (ph_cpu_ring){event, ring};
    /* By edge, since an event whose thread has ended reads as hung up for ever. */
    return epoll_ctl(ticker->poll, EPOLL_CTL_ADD, event,
                     &(struct epoll_event){.events = EPOLLIN | EPOLLET, .data.fd = event});
}

int ph_ticker_watch(ph_ticker *ticker, pid_t thread, bool from_next_exec)
{
    struct perf_event_attr kind = user_timer(ticker->period_ns);
    kind.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID;
    kind.inherit = 1;
    kind.task = 1;
    kind.disabled = from_next_exec;
    kind.enable_on_exec = from_next_exec;
    if (ticker->is_recording) {
        kind.sample_type |= PERF_SAMPLE_TIME;
        kind.sample_id_all = kind.mmap = kind.mmap2 = kind.build_id = 1;
        kind.comm = kind.comm_exec = 1;
        /* The default clock may differ between processors. */
        kind.use_clockid = 1;
        kind.clockid = CLOCK_MONOTONIC;
        kind.wakeup_events = 0;
    }
    while ((long)ticker->cpus.count < sysconf(_SC_NPROCESSORS_CONF))
        PH_APPEND(&ticker->cpus, (ph_cpu_ring){-1, NULL});
    for (size_t cpu = 0; cpu < ticker->cpus.count; cpu++) {
        int event = open_event(&kind, thread, (int)cpu);
        if (event < 0 && errno == ENODEV) /* offline */
            continue;
        if (event < 0)
            return -1;
        PH_APPEND(&ticker->events, event);
        if (attach_to_ring(ticker, &ticker->cpus.items[cpu], event) != 0)
            return -1;
    }
    return 0;
}

/* A record may wrap around the end of the ring. Its header, which is one aligned word, cannot. */
static void copy_record(const struct perf_event_mmap_page *ring, uint64_t position, void *out)
{
    const char *data = (const char *)ring + ring->data_offset;
    size_t start = position % ring->data_size;
    struct perf_event_header header;
    memcpy(&header, data + start, sizeof header);
    size_t first_part = MIN(header.size, ring->data_size - start);
    memcpy(out, data + start, first_part);
    memcpy((char *)out + first_part, data, header.size - first_part);
}

void ph_ticker_read(ph_ticker *ticker, ph_record_visitor visit, void *closure)
{
    struct perf_event_header *record = must_have(malloc(UINT16_MAX));
    for (size_t cpu = 0; cpu < ticker->cpus.count; cpu++) {
        struct perf_event_mmap_page *ring = ticker->cpus.items[cpu].ring;
        if (!ring)
            continue;
        uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
        for (uint64_t at = ring->data_tail; at < head; at += record->size) {
            copy_record(ring, at, record);
            visit(closure, record);
        }
        __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
    }
    free(record);
}

static void visit_record(void *closure, const struct perf_event_header *record)
{
    const ph_event_visitor *visit = closure;
    const void *body = record + 1;
    const struct {
        uint32_t process, parent, thread, parent_thread;
    } *task = body;
    if (record->type == PERF_RECORD_SAMPLE)
        visit->tick(visit->closure, *(const ph_tick *)body);
    if (record->type == PERF_RECORD_FORK && task->process != task->parent)
        visit->fork(visit->closure, task->parent_thread);
}

void ph_ticker_drain(ph_ticker *ticker, const ph_event_visitor *visit)
{
    ph_ticker_read(ticker, visit_record, (void *)visit);
}

void ph_ticker_close(ph_ticker *ticker)
{
    for (size_t cpu = 0; cpu < ticker->cpus.count; cpu++) {
        if (ticker->cpus.items[cpu].ring)
            munmap(ticker->cpus.items[cpu].ring, ring_bytes(ticker));
    }
    for (size_t i = 0; i < ticker->events.count; i++)
        close(ticker->events.items[i]);
    free(ticker->cpus.items);
    free(ticker->events.items);
    *ticker = (ph_ticker){.poll = ticker->poll};
}

static bool can_open(struct perf_event_attr kind)
{
    int event = open_event(&kind, 0, -1);
    if (event >= 0)
        close(event);
    return event >= 0;
}

bool ph_may_sample(void)
{
    return can_open(user_timer(0));
}

char *ph_sampling_refusal(int error)
{
    ph_buffer setting = {0};
    ph_input_read("/proc/sys/kernel/perf_event_paranoid", &setting);
    const char *level = ph_buffer_text(&setting);
    char *why = ph_sprintf(
        "sampling is not allowed here (%s; kernel.perf_event_paranoid is %.*s). Your own processes "
        "need 'sysctl kernel.perf_event_paranoid=2' or lower, other users' need root or "
        "CAP_PERFMON and CAP_SYS_PTRACE, and a container must allow perf_event_open",
        strerror(error), (int)strcspn(level, "\n"), level);
    ph_buffer_clear(&setting);
    return why;
}

bool ph_has_hardware_counters(void)
{
    struct perf_event_attr kind = user_timer(0);
    kind.type = PERF_TYPE_HARDWARE;
    kind.config = PERF_COUNT_HW_CPU_CYCLES;
    return can_open(kind);
}

int ph_alarm_open(pid_t thread, uint64_t after_ns)
{
    struct perf_event_attr kind = user_timer(after_ns);
    kind.disabled = 1;
    kind.remove_on_exec = 1;
    return open_event(&kind, thread, -1);
}

int ph_alarm_open_at(pid_t thread, uint64_t address)
{
    struct perf_event_attr kind = user_timer(1);
    kind.type = PERF_TYPE_BREAKPOINT;
    kind.config = 0;
    kind.bp_type = HW_BREAKPOINT_X;
    kind.bp_addr = address;
    kind.bp_len = sizeof(long);
    kind.disabled = 1;
    kind.remove_on_exec = 1;
    return open_event(&kind, thread, -1);
}

int ph_alarm_start(int alarm, pid_t thread, int signal_number, int times)
{
    if (fcntl(alarm, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, thread}) != 0 ||
        fcntl(alarm, F_SETSIG, signal_number) != 0 || fcntl(alarm, F_SETFL, O_ASYNC) != 0)
        return -1;
    return ioctl(alarm, PERF_EVENT_IOC_REFRESH, times);
}
