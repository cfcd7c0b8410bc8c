#include "selection/default_build.h"

#include "base/array.h"
#include "base/count.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

enum {
    DAY_MS = 86400000,
    REMEMBERED_DAYS = 365,
    USUAL_SIZE_DAYS = 7,
    OUTSIZED_RATIO = 4,
    STRAY_AFTER_DAYS = 7
};

typedef struct {
    const ph_build_traffic *days; /* in order */
    size_t day_count;
    uint64_t recent_samples;
    uint64_t recent_fragments;
    bool was_cut; /* some were outsized */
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
    order = order ? order : ph_compare(a->method, b->method);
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

/* The last day may have only just begun, so the one before it counts too. -1 if there is none. */
static int64_t first_recent_day(const ph_build_traffic *traffic, size_t count)
{
    return last_day_before(traffic, count, last_day_before(traffic, count, INT64_MAX));
}

/* Leaves a row for each build, method and day, and returns their number. */
static size_t join_rows(ph_build_traffic *traffic, size_t count)
{
    ph_sort(traffic, count, sizeof *traffic, compare_traffic, NULL);
    size_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        ph_build_traffic *last = rows ? &traffic[rows - 1] : NULL;
        if (last && day_of(last) == day_of(&traffic[i]) && last->method == traffic[i].method &&
            !strcmp(last->build, traffic[i].build)) {
            last->fragments = ph_count_add(last->fragments, traffic[i].fragments);
            last->samples = ph_count_add(last->samples, traffic[i].samples);
        } else {
            traffic[rows++] = traffic[i];
        }
    }
    return rows;
}

static uint64_t fragment_size(const ph_build_traffic *day)
{
    return day->samples ? (day->samples - 1) / ph_count_max(day->fragments, 1) + 1 : 0;
}

static int compare_methods_and_sizes(const void *left, const void *right, void *unused)
{
    (void)unused;
    const ph_build_traffic *a = left;
    const ph_build_traffic *b = right;
    int order = ph_compare(a->method, b->method);
    return order ? order : ph_compare(fragment_size(a), fragment_size(b));
}

/* In the last week of these rows, which are in order of that size. 1 if none has samples. */
static uint64_t median_fragment_size(const ph_build_traffic *rows, size_t count)
{
    int64_t too_old = last_day_before(rows, count, INT64_MAX) - USUAL_SIZE_DAYS;
    uint64_t fragments = 0;
    for (size_t i = 0; i < count; i++) {
        if (rows[i].samples && day_of(&rows[i]) > too_old)
            fragments = ph_count_add(fragments, rows[i].fragments);
    }
    uint64_t passed = 0;
    for (size_t i = 0; i < count; i++) {
        if (!rows[i].samples || day_of(&rows[i]) <= too_old)
            continue;
        passed = ph_count_add(passed, rows[i].fragments);
        if (passed >= fragments - fragments / 2)
            return fragment_size(&rows[i]);
    }
    return 1;
}

/* The counts of two methods have no rate of exchange, but a fragment is one run of a collector in
 * either. So each method's samples become multiples of its median fragment, and its rows lose their
 * method. Returns the number of rows. */
static size_t bring_to_one_scale(ph_build_traffic *traffic, size_t count)
{
    enum { MEDIAN_FRAGMENT = 1 << 20 };
    bool is_mixed = false;
    for (size_t i = 0; i < count; i++) {
        traffic[i].method = ph_method_scale(traffic[i].method);
        is_mixed |= traffic[i].method != traffic[0].method;
    }
    if (!is_mixed)
        return count;
    count = join_rows(traffic, count);
    ph_sort(traffic, count, sizeof *traffic, compare_methods_and_sizes, NULL);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && traffic[end].method == traffic[first].method)
            end++;
        uint64_t median = ph_count_max(median_fragment_size(traffic + first, end - first), 1);
        for (ph_build_traffic *row = traffic + first; row < traffic + end; row++) {
            ph_uint128 scaled = ((ph_uint128)row->samples * MEDIAN_FRAGMENT + median - 1) / median;
            row->samples = scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
            row->method = PH_METHOD_UNKNOWN;
        }
    }
    return count;
}

/* Leaves a row for each build and day with samples, and returns their number. What is over a year
 * older than the recent days says nothing about today's builds. */
static size_t sum_by_day(ph_build_traffic *traffic, size_t count)
{
    if (last_day_before(traffic, count, INT64_MAX) < 0) {
        for (size_t i = 0; i < count; i++)
            traffic[i].samples = traffic[i].fragments;
    }
    size_t rows = join_rows(traffic, bring_to_one_scale(traffic, count));
    size_t kept = 0;
    int64_t first_day = first_recent_day(traffic, rows) - REMEMBERED_DAYS;
    for (size_t i = 0; i < rows; i++) {
        if (traffic[i].samples && day_of(&traffic[i]) >= first_day)
            traffic[kept++] = traffic[i];
    }
    return kept;
}

/* The number of its days before that one. */
static size_t days_before(const build *self, int64_t day)
{
    size_t count = self->day_count;
    while (count && day_of(&self->days[count - 1]) >= day)
        count--;
    return count;
}

/* The samples in a fragment up to that day: the largest median of a build's last days, among the
 * builds of the week before. 0 on the first day. */
static uint64_t usual_fragment_size(const build *builds, size_t count, int64_t last_day)
{
    uint64_t usual = 0;
    for (const build *at = builds; at < builds + count; at++) {
        size_t end = days_before(at, last_day + 1);
        if (!end || day_of(&at->days[end - 1]) <= last_day - USUAL_SIZE_DAYS)
            continue;
        uint64_t sizes[USUAL_SIZE_DAYS];
        size_t known = 0;
        for (; known < USUAL_SIZE_DAYS && known < end; known++)
            sizes[known] = fragment_size(&at->days[end - 1 - known]);
        ph_sort(sizes, known, sizeof *sizes, compare_sizes, NULL);
        usual = ph_count_max(usual, sizes[(known - 1) / 2]);
    }
    return usual;
}

/* One huge fragment must not outweigh a whole fleet, so an outsized one counts as a usual one. */
static void count_day(build *builds, size_t count, int64_t day, int64_t day_before)
{
    uint64_t usual = usual_fragment_size(builds, count, day_before);
    for (build *at = builds; at < builds + count; at++) {
        size_t index = days_before(at, day);
        if (index == at->day_count || day_of(&at->days[index]) != day)
            continue;
        const ph_build_traffic *traffic = &at->days[index];
        bool is_outsized = usual && fragment_size(traffic) / OUTSIZED_RATIO > usual;
        uint64_t samples = is_outsized ? usual * traffic->fragments : traffic->samples;
        at->recent_samples = ph_count_add(at->recent_samples, samples);
        at->recent_fragments = ph_count_add(at->recent_fragments, traffic->fragments);
        at->was_cut |= is_outsized;
    }
}

/* One fragment does not bring back a build that had stopped. Returns the busiest build's samples.
 */
static uint64_t discount_stragglers(build *builds, size_t count, int64_t day_before_recent)
{
    uint64_t busiest = 0;
    for (build *at = builds; at < builds + count; at++) {
        size_t earlier = days_before(at, day_before_recent + 1);
        if (at->recent_fragments == 1 && earlier &&
            day_of(&at->days[earlier - 1]) < day_before_recent)
            at->recent_samples = 1;
        busiest = ph_count_max(busiest, at->recent_samples);
    }
    return busiest;
}

/* A single fragment long before all the others has a wrong date. */
static build build_of(const ph_build_traffic *days, size_t count)
{
    bool has_others = count > 2 || (count == 2 && days[1].fragments > 2);
    size_t strays = has_others && days[0].fragments == 1 &&
                    day_of(&days[1]) - day_of(&days[0]) > STRAY_AFTER_DAYS;
    return (build){.days = days + strays, .day_count = count - strays};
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
                             (double)newest->recent_samples / (double)busiest, newest->was_cut};
}

/* Overwrites the traffic. False when out of memory. */
static bool choose_in_place(ph_build_traffic *traffic, size_t count, ph_build_choice *out)
{
    count = sum_by_day(traffic, count);
    PH_ARRAY(build) builds = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(traffic[end].build, traffic[first].build) == 0)
            end++;
        if (!PH_PUSH(&builds, build_of(traffic + first, end - first))) {
            free(builds.items);
            return false;
        }
    }
    int64_t last = last_day_before(traffic, count, INT64_MAX);
    int64_t first = first_recent_day(traffic, count);
    int64_t earlier = last_day_before(traffic, count, first);
    count_day(builds.items, builds.count, last, first);
    count_day(builds.items, builds.count, first, earlier);
    *out = choose(builds.items, builds.count,
                  discount_stragglers(builds.items, builds.count, earlier));
    free(builds.items);
    return true;
}

ph_status ph_default_build_find(const ph_build_traffic *traffic, size_t count, ph_build_choice *out,
                                ph_error *err)
{
    *out = (ph_build_choice){0};
    for (size_t i = 0; i < count; i++) {
        if (!traffic[i].build || traffic[i].first_ms < 0 ||
            (unsigned)traffic[i].method >= PH_METHODS)
            return ph_fail(err, PH_EUNSUPPORTED,
                           "traffic[%zu] needs a build, a known method and a time after 1970", i);
    }
    if (!count)
        return PH_OK;
    ph_build_traffic *copy = calloc(count, sizeof *copy);
    bool chosen = copy && choose_in_place(memcpy(copy, traffic, count * sizeof *copy), count, out);
    free(copy);
    return chosen ? PH_OK : ph_fail_memory(err);
}
