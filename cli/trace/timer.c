/* Each processor has a ring of its own, so a tick may be read before the mapping that it lies in.
 * Events therefore wait for one more round over the rings, and are then passed on by time. */
#include "cli/trace/timer.h"

#include "base/count.h"
#include "cli/trace/code_map.h"
#include "common/memory.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>

struct ph_timer {
    ph_watch watch;
    ph_timer_sink sink;
    void *closure;
    PH_ARRAY(ph_timer_event) waiting;
    uint64_t newest; /* the time of any event so far */
    uint64_t lost;
};

/* The kernel's records, after their header. Each ends with its time. */
typedef struct {
    uint32_t process, thread;
    uint64_t address, size, offset;
    uint8_t id_size, reserved[3], id[20];
    uint32_t protection, flags;
    char path[];
} map_record;

typedef struct {
    uint32_t process, parent;
} fork_record;

typedef struct {
    uint64_t id, count;
} lost_record;

static ph_timer_event read_map(const map_record *map, bool has_id)
{
    ph_buffer id = {0};
    for (size_t i = 0; has_id && i < map->id_size && i < sizeof map->id; i++)
        ph_put_format(&id, "%02x", map->id[i]);
    return (ph_timer_event){.kind = PH_TIMER_MAP,
                            .process = (pid_t)map->process,
                            .address = map->address,
                            .size = map->size,
                            .offset = map->offset,
                            .path = must_have(strdup(map->path)),
                            .build_id = id.size ? must_have(ph_buffer_take_string(&id)) : NULL};
}

static void take_record(void *closure, const struct perf_event_header *record)
{
    ph_timer *self = closure;
    const void *body = record + 1;
    const ph_tick *tick = body;
    const fork_record *task = body;
    ph_timer_event event;
    if (record->type == PERF_RECORD_SAMPLE) {
        event = (ph_timer_event){
            .kind = PH_TIMER_TICK, .process = (pid_t)tick->process, .address = tick->address};
    } else if (record->type == PERF_RECORD_MMAP2) {
        event = read_map(body, record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID);
    } else if (record->type == PERF_RECORD_FORK) {
        event = (ph_timer_event){
            .kind = PH_TIMER_FORK, .process = (pid_t)task->process, .parent = (pid_t)task->parent};
    } else if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC) {
        event = (ph_timer_event){.kind = PH_TIMER_EXEC, .process = (pid_t)task->process};
    } else {
        self->lost += record->type == PERF_RECORD_LOST ? ((const lost_record *)body)->count : 0;
        return;
    }
    memcpy(&event.time, (const char *)record + record->size - sizeof event.time, sizeof event.time);
    self->newest = ph_count_max(self->newest, event.time);
    PH_APPEND(&self->waiting, event);
}

/* A coarse clock gives equal times. Then a process is made before it maps code and runs it. */
static int compare_events(const void *left, const void *right, void *unused)
{
    const ph_timer_event *a = left, *b = right;
    (void)unused;
    static const uint64_t rank[] = {
        [PH_TIMER_FORK] = 0, [PH_TIMER_EXEC] = 1, [PH_TIMER_MAP] = 2, [PH_TIMER_TICK] = 3};
    return a->time != b->time ? ph_compare(a->time, b->time)
                              : ph_compare(rank[a->kind], rank[b->kind]);
}

static void pass_on(ph_timer *self, uint64_t until)
{
    PH_SORT(&self->waiting, compare_events, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < self->waiting.count; i++) {
        ph_timer_event event = self->waiting.items[i];
        if (event.time > until) {
            self->waiting.items[kept++] = event;
            continue;
        }
        self->sink(self->closure, &event);
        free(event.path);
        free(event.build_id);
    }
    self->waiting.count = kept;
}

static void drain(void *closure, ph_ticker *ticker)
{
    ph_timer *self = closure;
    uint64_t complete = self->newest;
    ph_ticker_read(ticker, take_record, self);
    pass_on(self, complete);
}

static void pass_on_code_map(const ph_timer *self, pid_t process)
{
    ph_mapped_files files = {0};
    ph_code_map map = {0};
    ph_code_map_read(&map, process, &files, PH_IDS_FROM_FILES);
    for (size_t i = 0; i < map.count; i++) {
        const ph_code_mapping *mapping = &map.items[i];
        const ph_mapped_file *file = mapping->file;
        /* As the kernel's own records have it. */
        char *path = ph_sprintf("%s%s", file->path, file->is_deleted ? PH_DELETED_MARK : "");
        self->sink(self->closure,
                   &(ph_timer_event){.kind = PH_TIMER_MAP,
                                     .process = process,
                                     .address = mapping->start,
                                     .size = mapping->end - mapping->start,
                                     .offset = mapping->offset,
                                     .path = path,
                                     .build_id = *file->build_id ? file->build_id : NULL});
        free(path);
    }
    free(map.items);
    ph_mapped_files_clear(&files);
}

static char *attach(void *closure, pid_t process)
{
    ph_timer *self = closure;
    int error = ph_watch_process(&self->watch, process);
    if (error == EACCES || error == EPERM || error == ENOSYS)
        return ph_sampling_refusal(error);
    if (error)
        return ph_sprintf("process %d cannot be watched: %s%s", process, strerror(error),
                          error == EINVAL ? "; the timer needs Linux 5.12 or newer" : "");
    /* Only now, so that no mapping falls between this list and the kernel's records. */
    if (!self->watch.targets.command)
        pass_on_code_map(self, process);
    return NULL;
}

ph_timer *ph_timer_open(const ph_targets *targets, uint64_t frequency, ph_timer_sink sink,
                        void *closure, char **why)
{
    ph_timer *self = must_have(malloc(sizeof *self));
    *self = (ph_timer){.sink = sink, .closure = closure};
    *why = ph_watch_open(&self->watch, targets,
                         (ph_ticker){1000000000 / frequency, .is_recording = true});
    if (!*why)
        *why = ph_watch_each(&self->watch, attach, self);
    if (!*why)
        return self;
    ph_watch_cancel(&self->watch);
    free(self);
    return NULL;
}

int ph_timer_run(ph_timer *timer, int *status, uint64_t *lost)
{
    int error = ph_watch_run(&timer->watch, &(ph_watcher){drain, .closure = timer}, status);
    pass_on(timer, UINT64_MAX);
    *lost = timer->lost;
    free(timer->waiting.items);
    free(timer);
    return error;
}
