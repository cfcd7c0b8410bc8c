#include "query/histogram.h"

#include <assert.h>
#include <stdlib.h>

enum { MILLION = 1000000, HOT_CUTOFF = 990000, COLD_CUTOFF = 999999 };

static const uint32_t cutoffs[PH_CUTOFF_COUNT] = {
    10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
    800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999,
};

uint64_t ph_histogram_limit_for(const ph_profile *profile)
{
    enum { LEAST = 1 << 4, MOST = 1 << 14, PROFILE_BYTES_FOR_EACH = 256 };
    uint64_t limit = LEAST;
    while (limit < MOST && limit * PROFILE_BYTES_FOR_EACH < ph_profile_bytes(profile))
        limit *= 4;
    return limit;
}

bool ph_histogram_start(ph_histogram *self, const ph_profile *profile)
{
    uint64_t limit = ph_histogram_limit_for(profile);
    *self = (ph_histogram){calloc(limit, sizeof *self->small), .small_limit = limit};
    return self->small != NULL;
}

void ph_histogram_clear(ph_histogram *self)
{
    free(self->small);
    free(self->large.items);
    free(self->added.items);
    free(self->removed.items);
    *self = (ph_histogram){0};
}

/* `step` is 1 or -1. */
static void tally_lines(ph_histogram *self, const ph_node *node, uint64_t step,
                        ph_count_list *large)
{
    uint64_t *occurrences = self->small;
    const uint64_t limit = self->small_limit;
    /* Nothing predicts an entry's kind, so the common ones are told apart without a branch. */
    bool has_more = false;
    PH_EACH_ENTRY (entry, node) {
        bool small = entry->count < limit;
        occurrences[entry->count & (limit - 1)] += step * (small & (entry->kind == PH_LINE));
        has_more |= !small | (entry->kind == PH_INLINEE);
    }
    if (!has_more)
        return;
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_INLINEE && !(entry->inlinee->attributes & PH_DUPLICATED_INTO_BASE))
            tally_lines(self, entry->inlinee, step, large);
        else if (entry->count >= limit && entry->kind == PH_LINE)
            self->failed |= !PH_PUSH(large, entry->count);
    }
}

void ph_histogram_add(ph_histogram *self, const ph_node *node)
{
    tally_lines(self, node, 1, &self->added);
}

void ph_histogram_remove(ph_histogram *self, const ph_node *node)
{
    tally_lines(self, node, UINT64_MAX, &self->removed);
}

/* A radix sort, over only those bytes that some count uses. False when out of memory. */
static bool sort_counts(ph_count_list *list)
{
    if (list->count < 2)
        return true;
    uint64_t *to = calloc(list->count, sizeof *to);
    if (!to)
        return false;
    uint64_t *from = list->items;
    uint64_t bits = 0;
    for (size_t i = 0; i < list->count; i++)
        bits |= from[i];
    for (unsigned shift = 0; shift < 64 && bits >> shift; shift += 8) {
        size_t starts[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < list->count; i++)
            starts[(uint8_t)(from[i] >> shift) + 1]++;
        for (size_t digit = 1; digit <= UINT8_MAX; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < list->count; i++)
            to[starts[(uint8_t)(from[i] >> shift)]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    free(to);
    *list = (ph_count_list){from, list->count, list->count};
    return true;
}

/* Moves *at past the items that equal `count`, and returns how many they are. */
static uint64_t take_equal(const ph_count_list *sorted, size_t *at, uint64_t count)
{
    size_t first = *at;
    while (*at < sorted->count && sorted->items[*at] == count)
        ++*at;
    return *at - first;
}

static bool regroup(const ph_histogram *self, ph_count_groups *out)
{
    const ph_count_groups *old = &self->large;
    if (!PH_RESERVE(out, old->count))
        return false;
    size_t removed = 0;
    for (size_t kept = 0, added = 0; kept < old->count || added < self->added.count;) {
        bool is_new = kept == old->count || (added < self->added.count &&
                                             self->added.items[added] < old->items[kept].count);
        ph_count_group group =
            is_new ? (ph_count_group){self->added.items[added], 0} : old->items[kept++];
        group.occurrences += take_equal(&self->added, &added, group.count);
        group.occurrences -= take_equal(&self->removed, &removed, group.count);
        if (group.occurrences && !PH_PUSH(out, group))
            return false;
    }
    assert(removed == self->removed.count);
    return true;
}

bool ph_histogram_settle(ph_histogram *self)
{
    ph_count_groups groups = {0};
    bool settled = !self->failed && sort_counts(&self->added) && sort_counts(&self->removed) &&
                   regroup(self, &groups);
    free(self->large.items);
    free(self->added.items);
    free(self->removed.items);
    *self = (ph_histogram){self->small, self->small_limit, groups, .failed = !settled};
    return settled;
}

/* Walks the groups of equal counts, largest first. */
typedef struct {
    const ph_histogram *source;
    size_t large_left;
    size_t small_left;
    uint64_t count;
    uint64_t occurrences;
} group_walk;

PH_INLINE bool next_group(group_walk *walk)
{
    if (walk->large_left) {
        const ph_count_group *group = &walk->source->large.items[--walk->large_left];
        walk->count = group->count;
        walk->occurrences = group->occurrences;
        return true;
    }
    while (walk->small_left) {
        if (walk->source->small[--walk->small_left]) {
            walk->count = walk->small_left;
            walk->occurrences = walk->source->small[walk->small_left];
            return true;
        }
    }
    return false;
}

ph_summary ph_histogram_summary(const ph_histogram *self)
{
    ph_summary out = {0};
    const group_walk start = {self, self->large.count, self->small_limit, 0, 0};
    ph_uint128 total = 0;
    for (group_walk walk = start; next_group(&walk);) {
        total += (ph_uint128)walk.count * walk.occurrences;
        out.counts += walk.occurrences;
        out.max_count = ph_count_max(out.max_count, walk.count);
    }
    /* Sums wrap as they do in LLVM, so that our thresholds are the compiler's. */
    out.total_count = (uint64_t)total;
    out.wrapped = total > UINT64_MAX;

    group_walk walk = start;
    uint64_t sum = 0;
    uint64_t taken = 0;
    for (size_t i = 0; i < PH_CUTOFF_COUNT; i++) {
        uint64_t wanted = (uint64_t)((ph_uint128)out.total_count * cutoffs[i] / MILLION);
        while (sum < wanted && next_group(&walk)) {
            sum += walk.count * walk.occurrences;
            taken += walk.occurrences;
        }
        out.cutoffs[i] = (ph_cutoff){cutoffs[i], walk.count, taken};
        if (cutoffs[i] == HOT_CUTOFF)
            out.hot_threshold = walk.count;
        if (cutoffs[i] == COLD_CUTOFF)
            out.cold_threshold = walk.count;
    }
    return out;
}

size_t ph_histogram_bytes(const ph_histogram *self)
{
    return self->small_limit * sizeof *self->small +
           self->large.capacity * sizeof *self->large.items;
}
