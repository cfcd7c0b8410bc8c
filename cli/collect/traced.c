#include "cli/collect/traced.h"

#include "base/count.h"
#include "common/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* As in the hardware's records. Each sample with contexts needs a stack of its own. */
enum { BRANCHES_PER_STACK = 32 };

/* Most addresses lie in the mapping of the one before. */
typedef struct {
    const ph_binaries *binaries;
    const ph_code_map *map;
    const ph_code_mapping *mapping;
    const ph_binary *binary;
} resolver;

static const ph_binary *binary_of(const ph_binaries *binaries, const ph_mapped_file *file)
{
    return ph_binaries_find(binaries, *file->build_id ? file->build_id : NULL, file->path);
}

static ph_code_address resolve(resolver *self, uint64_t address)
{
    if (!self->mapping || address < self->mapping->start || address >= self->mapping->end) {
        self->mapping = ph_code_map_find(self->map, address);
        self->binary = self->mapping ? binary_of(self->binaries, self->mapping->file) : NULL;
    }
    uint64_t in_file = self->mapping && self->binary
                           ? ph_binary_address(self->binary, address - self->mapping->start +
                                                                 self->mapping->offset)
                           : 0;
    return (ph_code_address){in_file ? self->binary : NULL, in_file};
}

static bool wants(void *closure, const ph_code_map *map)
{
    ph_traced *self = closure;
    const ph_binaries *binaries = self->samples->binaries;
    for (size_t i = 0; i < map->count; i++) {
        const ph_mapped_file *file = map->items[i].file;
        if (binary_of(binaries, file)) {
            self->was_mapped = true;
            return true;
        }
        if (!self->other_build && (self->same_name = ph_binaries_find(binaries, NULL, file->path)))
            self->other_build = must_have(strdup(file->build_id));
    }
    return false;
}

static ph_code_address count_ticks(ph_traced *self, resolver *places, uint64_t address,
                                   uint64_t weight)
{
    ph_code_address place = resolve(places, address);
    self->samples->seen += weight;
    if (place.binary)
        self->ticks[place.binary->index] += weight;
    else
        ph_samples_add_other(self->samples, places->mapping ? places->mapping->file->path : NULL,
                             weight);
    return place;
}

static void add_traces(ph_traced *self, resolver *places, const ph_burst *burst, uint64_t weight)
{
    ph_code_address end = {0};
    for (size_t i = burst->branches.count; i-- > 0;) {
        const ph_taken_branch *taken = &burst->branches.items[i];
        ph_branch branch = {.to = resolve(places, taken->to)};
        branch.from = resolve(places, taken->from);
        ph_samples_add_trace(self->samples, branch, end, weight);
        self->weighted_branches += branch.to.binary ? weight : 0;
        end = branch.from;
    }
}

typedef PH_ARRAY(uint64_t) return_addresses; /* outermost first */

static void follow(return_addresses *stack, const ph_taken_branch *branch)
{
    if (branch->kind == PH_CALL)
        PH_APPEND(stack, branch->from + branch->length);
    if (branch->kind != PH_RETURN)
        return;
    /* longjmp() and exceptions leave frames behind. */
    while (stack->count && stack->items[stack->count - 1] != branch->to)
        stack->count--;
    stack->count -= stack->count > 0;
}

static uint64_t address_in(const ph_binary *binary, resolver *places, uint64_t address)
{
    ph_code_address place = resolve(places, address);
    return place.binary == binary ? place.address : 0;
}

/* As perf script text, after a line with the weight. It has one more branch than its share, as its
 * ranges lie between its branches. */
static void write_sample(ph_traced *self, resolver *places, const ph_binary *binary,
                         const ph_taken_branch *last, const return_addresses *stack,
                         uint64_t weight)
{
    size_t inside = 0;
    for (size_t back = 0; back < BRANCHES_PER_STACK; back++)
        inside += address_in(binary, places, (last - back)->to) != 0;
    if (!inside)
        return;
    self->samples->with_branches++;
    self->samples->with_callers += stack->count > 0;
    FILE *file = ph_samples_stacks(self->samples, binary);
    fprintf(file, "%" PRIu64 "\n\t%" PRIx64 "\n", weight, address_in(binary, places, last->to));
    for (size_t i = stack->count; i-- > 0;)
        fprintf(file, "\t%" PRIx64 "\n", address_in(binary, places, stack->items[i]));
    for (size_t back = 0; back <= BRANCHES_PER_STACK; back++)
        fprintf(file, " 0x%" PRIx64 "/0x%" PRIx64 "/-/-/-/0",
                address_in(binary, places, (last - back)->from),
                address_in(binary, places, (last - back)->to));
    fputc('\n', file);
}

static void write_with_stacks(ph_traced *self, resolver *places, const ph_burst *burst,
                              uint64_t weight)
{
    const ph_binaries *binaries = self->samples->binaries;
    return_addresses stack = {0};
    for (size_t i = burst->stack.count; i-- > 0;)
        PH_APPEND(&stack, burst->stack.items[i]);
    for (size_t last = 0; last < burst->branches.count; last++) {
        follow(&stack, &burst->branches.items[last]);
        for (size_t i = 0; last && last % BRANCHES_PER_STACK == 0 && i < binaries->count; i++)
            write_sample(self, places, &binaries->items[i], &burst->branches.items[last], &stack,
                         weight);
    }
    free(stack.items);
}

static void take_burst(void *closure, const ph_code_map *map, const ph_burst *burst,
                       uint64_t weight)
{
    ph_traced *self = closure;
    resolver places = {self->samples->binaries, .map = map};
    count_ticks(self, &places, burst->branches.items[0].from, weight);
    self->bursts++;
    self->traced_ticks += weight;
    add_traces(self, &places, burst, weight);
    if (self->samples->wants_contexts)
        write_with_stacks(self, &places, burst, weight);
}

static void take_tick(void *closure, const ph_code_map *map, uint64_t address, uint64_t weight,
                      ph_pause_outcome why)
{
    ph_traced *self = closure;
    resolver places = {self->samples->binaries, .map = map};
    ph_code_address place = count_ticks(self, &places, address, weight);
    if (why == PH_THREAD_WENT_AWAY)
        return;
    self->failure = why;
    self->untraceable_ticks += weight;
    if (place.binary)
        PH_APPEND(&self->timer_hits, place);
}

ph_burst_sink ph_traced_start(ph_traced *traced, ph_samples *samples)
{
    size_t binaries = samples->binaries->count;
    *traced = (ph_traced){samples, .ticks = must_have(calloc(binaries, sizeof *traced->ticks))};
    return (ph_burst_sink){wants, take_burst, take_tick, traced};
}

enum { NEARLY_ALL = 10 };

const char *ph_traced_failure(const ph_traced *traced)
{
    if (traced->untraceable_ticks * NEARLY_ALL <= traced->traced_ticks)
        return NULL;
    return traced->failure == PH_NOT_PERMITTED
               ? "a debugger is attached to the process, or the process forbids ptrace"
               : "the threads block or handle SIGURG, SIGWINCH and SIGCHLD, or keep starting "
                 "processes";
}

/* None that was seen becomes 0. */
static void scale_counts(ph_traces *traces, double scale)
{
    for (size_t i = 0; i < traces->count; i++)
        traces->items[i].count =
            ph_count_max((uint64_t)llround((double)traces->items[i].count * scale), 1);
}

void ph_traced_finish(ph_traced *traced, bool may_use_timer)
{
    ph_samples *samples = traced->samples;
    if (may_use_timer && traced->traced_ticks * NEARLY_ALL < traced->untraceable_ticks) {
        for (size_t i = 0; i < samples->addresses.count; i++)
            samples->addresses.items[i].traces[PH_TRACES].count = 0;
        samples->seen -= traced->timer_hits.count; /* they are counted again */
        for (size_t i = 0; i < traced->timer_hits.count; i++)
            ph_samples_add(samples, &(ph_sample){.stack = {&traced->timer_hits.items[i], 1, 1}});
        return;
    }
    if (!samples->branches)
        return;
    /* So that the counts add up to what was really traced. */
    double scale = (double)samples->branches / (double)traced->weighted_branches;
    for (size_t i = 0; i < samples->addresses.count; i++)
        scale_counts(&samples->addresses.items[i].traces[PH_TRACES], scale);
    if (!samples->wants_contexts)
        samples->with_branches = traced->bursts;
}

void ph_traced_clear(ph_traced *traced)
{
    free(traced->ticks);
    free(traced->timer_hits.items);
    free(traced->other_build);
}
