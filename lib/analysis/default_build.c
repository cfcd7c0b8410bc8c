#include "analysis/default_build.h"

#include "base/array.h"
#include "base/count.h"

#include <stdlib.h>
#include <string.h>

enum { DAY_MS = 86400000, REMEMBERED_DAYS = 365, USUAL_SIZE_DAYS = 7 };

typedef struct {
    const ph_build_traffic *days; /* in order */
    size_t day_count;
    uint64_t recent_samples;
} build;

static int64_t day_of(const ph_build_traffic *traffic)
{
    return traffic->first_ms / DAY_MS;
}

static int compare_traffic(const void *left, const void *right, void *unused)
{
    (void)unused;
    const ph_build_traffic *a = left;
    const ph_build_traffic *b = right;
    int order = strcmp(a->build, b->build);
    return order ? order : ph_compare((uint64_t)a->first_ms, (uint64_t)b->first_ms);
}

static int compare_sizes(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ph_compare(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* The last day with samples before that one, or -1. */
static int64_t last_day_before(const ph_build_traffic *traffic, size_t count, int64_t before)
{
    int64_t last = -1;
    for (size_t i = 0; i < count; i++) {
        if (traffic[i].samples && day_of(&traffic[i]) < before && day_of(&traffic[i]) > last)
            last = day_of(&traffic[i]);
    }
    return last;
}

/* Leaves a row for each build and day with samples, and returns their number. What is over a year
 * older than the rest, as from a clock that was never set, says nothing about today's builds. */
static size_t sum_by_day(ph_build_traffic *traffic, size_t count)
{
    if (last_day_before(traffic, count, INT64_MAX) < 0) {
        for (size_t i = 0; i < count; i++)
            traffic[i].samples = traffic[i].fragments;
    }
    int64_t first_day = last_day_before(traffic, count, INT64_MAX) - REMEMBERED_DAYS;
    ph_sort(traffic, count, sizeof *traffic, compare_traffic, NULL);
    size_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        ph_build_traffic *last = rows ? &traffic[rows - 1] : NULL;
        if (last && day_of(last) == day_of(&traffic[i]) && !strcmp(last->build, traffic[i].build)) {
            last->fragments = ph_count_add(last->fragments, traffic[i].fragments);
            last->samples = ph_count_add(last->samples, traffic[i].samples);
        } else {
            traffic[rows++] = traffic[i];
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < rows; i++) {
        if (traffic[i].samples && day_of(&traffic[i]) >= first_day)
            traffic[kept++] = traffic[i];
    }
    return kept;
}

/* The samples in a fragment, as the median of its last days. One day sets no norm: 0. */
static uint64_t usual_fragment_size(const build *self)
{
    uint64_t sizes[USUAL_SIZE_DAYS];
    size_t count = 0;
    for (; count < USUAL_SIZE_DAYS && count < self->day_count; count++) {
        const ph_build_traffic *day = &self->days[self->day_count - 1 - count];
        sizes[count] = (day->samples - 1) / ph_count_max(day->fragments, 1) + 1;
    }
    ph_sort(sizes, count, sizeof *sizes, compare_sizes, NULL);
    return count > 1 ? sizes[(count - 1) / 2] : 0;
}

/* One huge fragment must not outvote a fleet, so none counts for more than twice the usual. Returns
 * the busiest build's samples. */
static uint64_t count_recent_samples(build *builds, size_t count, int64_t first_day)
{
    uint64_t usual = 0;
    for (const build *at = builds; at < builds + count; at++) {
        if (day_of(&at->days[at->day_count - 1]) >= first_day)
            usual = ph_count_max(usual, usual_fragment_size(at));
    }
    uint64_t most = usual ? ph_count_add(usual, usual) : UINT64_MAX;
    uint64_t busiest = 0;
    for (build *at = builds; at < builds + count; at++) {
        for (const ph_build_traffic *day = at->days; day < at->days + at->day_count; day++) {
            uint64_t cap = ph_count_scale(most, (ph_weight){ph_count_max(day->fragments, 1), 1});
            if (day_of(day) >= first_day)
                at->recent_samples =
                    ph_count_add(at->recent_samples, day->samples < cap ? day->samples : cap);
        }
        busiest = ph_count_max(busiest, at->recent_samples);
    }
    return busiest;
}

/* A stray fragment moves a build's first or last day anywhere, but its median day by one at most.
 */
static bool is_newer(const build *a, const build *b)
{
    int order = ph_compare((uint64_t)day_of(&a->days[(a->day_count - 1) / 2]),
                           (uint64_t)day_of(&b->days[(b->day_count - 1) / 2]));
    order = order ? order : ph_compare((uint64_t)a->days->first_ms, (uint64_t)b->days->first_ms);
    order = order ? order : ph_compare(a->recent_samples, b->recent_samples);
    return (order ? order : strcmp(a->days->build, b->days->build)) > 0;
}

static ph_build_choice choose(const build *builds, size_t count, uint64_t busiest)
{
    const build *chosen = NULL;
    const build *newest = NULL;
    for (const build *at = builds; at < builds + count; at++) {
        if (!newest || is_newer(at, newest))
            newest = at;
        if ((ph_uint128)at->recent_samples * PH_BUSIEST_TO_LEAST >= busiest &&
            (!chosen || is_newer(at, chosen)))
            chosen = at;
    }
    if (!chosen || chosen == newest)
        return (ph_build_choice){.build = chosen ? chosen->days->build : NULL};
    return (ph_build_choice){chosen->days->build, newest->days->build,
                             (double)newest->recent_samples / (double)busiest};
}

bool ph_choose_default_build(ph_build_traffic *traffic, size_t count, ph_build_choice *out)
{
    count = sum_by_day(traffic, count);
    PH_ARRAY(build) builds = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(traffic[end].build, traffic[first].build) == 0)
            end++;
        if (!PH_PUSH(&builds, (build){traffic + first, end - first, 0})) {
            free(builds.items);
            return false;
        }
    }
    /* The last day may have only just begun, so the one before it counts too. */
    int64_t first_day = last_day_before(traffic, count, last_day_before(traffic, count, INT64_MAX));
    *out = choose(builds.items, builds.count,
                  count_recent_samples(builds.items, builds.count, first_day));
    free(builds.items);
    return true;
}
