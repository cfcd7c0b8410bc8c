/* decay.c: --half-life, and the time from which it counts ages.
 *
 * That time is the newest window's, unless the window looks like the work of a clock that runs
 * ahead. Counting from such a window would round all real samples to 0. */
#include "base/array.h"
#include "base/count.h"
#include "base/error.h"
#include "model/weighted.h"

#include <profhub/selection.h>

#include <assert.h>
#include <stdlib.h>

enum { HOUR_MS = 3600000, DAY_MS = 24 * HOUR_MS };

/* A gap matters from this many half-lives on; one that rounds all before it to 0 has twice that. */
enum { LONG_HALF_LIVES = 4 };

enum { FAR_TAIL_RATIO = 8, THIN_RATIO = 20 };

typedef struct {
    int64_t middle_ms;
    uint64_t fragments;
    uint64_t samples;
} time_point;

static int compare_middles(const void *left, const void *right, void *unused)
{
    (void)unused;
    const time_point *a = left;
    const time_point *b = right;
    return ph_compare((uint64_t)a->middle_ms, (uint64_t)b->middle_ms);
}

static uint64_t time_between(const time_point *earlier, const time_point *later)
{
    return (uint64_t)(later->middle_ms - earlier->middle_ms);
}

/* Leaves one window for each time, whose samples are all that decay would leave at that time. */
static size_t accumulate(time_point *windows, size_t count, uint64_t half_life)
{
    ph_sort(windows, count, sizeof *windows, compare_middles, NULL);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        time_point *last = &windows[kept - 1];
        if (last->middle_ms == windows[i].middle_ms) {
            last->fragments = ph_count_add(last->fragments, windows[i].fragments);
            last->samples = ph_count_add(last->samples, windows[i].samples);
        } else {
            windows[kept++] = windows[i];
        }
    }
    for (size_t i = 1; i < kept; i++) {
        ph_weight decay = ph_weight_decayed((ph_weight){1, 1},
                                            time_between(&windows[i - 1], &windows[i]), half_life);
        windows[i].samples =
            ph_count_add(windows[i].samples, ph_count_scale(windows[i - 1].samples, decay));
    }
    return kept;
}

/* Whether the windows from `at` on, with so many fragments, follow a long silence that is not the
 * habit, and are few beside those before it. A push may be dated a day ahead, so after a silence
 * that this explains they need only be fewer. */
static bool starts_stray_tail(const time_point *windows, size_t at, uint64_t tail,
                              uint64_t half_life)
{
    uint64_t silence = time_between(&windows[at - 1], &windows[at]);
    if (silence / LONG_HALF_LIVES < half_life)
        return false;
    uint64_t habit = 0;
    uint64_t before = 0;
    for (size_t i = at; i-- > 0;) {
        if (time_between(&windows[i], &windows[at - 1]) > 2 * silence)
            break;
        before = ph_count_add(before, windows[i].fragments);
        habit = ph_count_max(habit, i ? time_between(&windows[i - 1], &windows[i]) : 0);
    }
    if (2 * silence <= 3 * habit)
        return false;
    if (silence > DAY_MS + 4 * HOUR_MS + habit)
        return tail <= before / FAR_TAIL_RATIO;
    return tail < before || (tail == before && silence / LONG_HALF_LIVES / 2 >= half_life);
}

/* The first of the windows in the two days up to that one. */
static size_t two_days_before(const time_point *windows, size_t last)
{
    size_t first = last;
    while (first && time_between(&windows[first - 1], &windows[last]) <= 2 * DAY_MS)
        first--;
    return first;
}

static size_t last_before_stray_tail(const time_point *windows, size_t last, uint64_t half_life)
{
    uint64_t tail = 0;
    for (size_t at = last, first = two_days_before(windows, last); at && at >= first; at--) {
        tail = ph_count_add(tail, windows[at].fragments);
        if (starts_stray_tail(windows, at, tail, half_life))
            return at - 1;
    }
    return last;
}

/* A trickle, as from one host of many, that has left the fleet's samples far behind. */
static bool is_thin(const time_point *windows, size_t first, size_t at, uint64_t half_life)
{
    for (size_t i = first; i < at; i++) {
        if (time_between(&windows[i], &windows[at]) / LONG_HALF_LIVES >= half_life &&
            windows[i].samples / THIN_RATIO > windows[at].samples)
            return true;
    }
    return false;
}

/* Returns the middle of one of the windows. Overwrites the windows. */
static int64_t find_origin(time_point *windows, size_t count, uint64_t half_life_ms)
{
    assert(count > 0 && half_life_ms > 0);
    size_t last = accumulate(windows, count, half_life_ms) - 1;
    size_t at = last_before_stray_tail(windows, last, half_life_ms);
    size_t first = two_days_before(windows, at);
    if (!is_thin(windows, first, at, half_life_ms))
        return windows[at].middle_ms;
    while (is_thin(windows, first, at, half_life_ms))
        at--;
    /* On to where the fall began. */
    while (at > first && windows[at - 1].samples > windows[at].samples)
        at--;
    return windows[at].middle_ms;
}

/* Ages run between the middles of windows, which differ in length. */
static int64_t middle_of(const ph_window *window)
{
    return window->start_ms + (window->end_ms - window->start_ms) / 2;
}

static ph_status check_windows(const ph_window *windows, size_t count, ph_error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (windows[i].start_ms < 0 || windows[i].end_ms < windows[i].start_ms)
            return ph_fail(err, PH_EUNSUPPORTED,
                           "windows[%zu] starts before 1970, or ends before it starts", i);
        if (!windows[i].weight.denominator)
            return ph_fail(err, PH_EUNSUPPORTED,
                           "the weight of windows[%zu] has the denominator 0; {1, 1} is no weight",
                           i);
    }
    return PH_OK;
}

ph_status ph_decay_apply(ph_window *windows, size_t count, uint64_t half_life_ms, ph_decay *out,
                         ph_error *err)
{
    ph_decay unwanted;
    out = out ? out : &unwanted;
    *out = (ph_decay){0};
    if (!half_life_ms)
        return ph_fail(err, PH_EUNSUPPORTED, "the half-life must be at least 1 ms");
    ph_status status = check_windows(windows, count, err);
    if (status != PH_OK || !count)
        return status;

    time_point *timeline = calloc(count, sizeof *timeline);
    if (!timeline)
        return ph_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        timeline[i] =
            (time_point){middle_of(&windows[i]), windows[i].fragments, windows[i].samples};
    out->origin_ms = find_origin(timeline, count, half_life_ms);
    free(timeline);

    for (ph_window *window = windows; window < windows + count; window++) {
        int64_t age = out->origin_ms - middle_of(window);
        if (age < 0)
            out->fragments_ahead = ph_count_add(out->fragments_ahead, window->fragments);
        else
            window->weight = ph_weight_decayed(window->weight, (uint64_t)age, half_life_ms);
    }
    return PH_OK;
}
