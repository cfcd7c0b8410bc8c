#include "analysis/decay.h"

#include "base/array.h"
#include "base/count.h"
#include "model/weighted.h"

/* A push may be dated a day ahead, and the real samples may end a day before that. */
enum { FURTHEST_AHEAD_MS = 2 * 86400000 };

enum { LONE_AFTER_HALF_LIVES = 8, THIN_AFTER_HALF_LIVES = 4, THIN_RATIO = 20 };

static int compare_middles(const void *left, const void *right, void *unused)
{
    (void)unused;
    const ph_decay_window *a = left;
    const ph_decay_window *b = right;
    return ph_compare((uint64_t)a->middle_ms, (uint64_t)b->middle_ms);
}

static uint64_t time_between(const ph_decay_window *earlier, const ph_decay_window *later)
{
    return (uint64_t)(later->middle_ms - earlier->middle_ms);
}

/* Leaves one window for each time, whose samples are all that decay would leave at that time. */
static size_t accumulate(ph_decay_window *windows, size_t count, uint64_t half_life)
{
    ph_sort(windows, count, sizeof *windows, compare_middles, NULL);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        ph_decay_window *last = &windows[kept - 1];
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

/* One fragment after a long silence, where such silences are not the habit. */
static bool is_lone(const ph_decay_window *windows, size_t at, uint64_t half_life)
{
    uint64_t silence = time_between(&windows[at - 1], &windows[at]);
    uint64_t silence_before = at > 1 ? time_between(&windows[at - 2], &windows[at - 1]) : 0;
    return windows[at].fragments == 1 && silence / LONE_AFTER_HALF_LIVES >= half_life &&
           silence > 2 * silence_before;
}

/* A trickle, as from one host of many, that has left the fleet's samples far behind. */
static bool is_thin(const ph_decay_window *windows, size_t first, size_t at, uint64_t half_life)
{
    for (size_t i = first; i < at; i++) {
        if (time_between(&windows[i], &windows[at]) / THIN_AFTER_HALF_LIVES >= half_life &&
            windows[i].samples / THIN_RATIO > windows[at].samples)
            return true;
    }
    return false;
}

int64_t ph_decay_origin(ph_decay_window *windows, size_t count, uint64_t half_life_ms)
{
    size_t at = accumulate(windows, count, half_life_ms) - 1;
    size_t first = at;
    while (first && time_between(&windows[first - 1], &windows[at]) <= FURTHEST_AHEAD_MS)
        first--;
    if (at > first && is_lone(windows, at, half_life_ms))
        at--;
    if (!is_thin(windows, first, at, half_life_ms))
        return windows[at].middle_ms;
    while (is_thin(windows, first, at, half_life_ms))
        at--;
    /* On to where the fall began. */
    while (at > first && windows[at - 1].samples > windows[at].samples)
        at--;
    return windows[at].middle_ms;
}
