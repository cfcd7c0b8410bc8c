#include "daemon/cache/weighing.h"

#include "common/values.h"
#include "model/weighted.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

/* Windows of one weight. */
typedef struct {
    const planned_window *windows;
    size_t count;
    ph_weight weight;
    uint64_t last_seq;
    int64_t last_push; /* to one that is not sealed */
} window_group;

typedef struct {
    PH_ARRAY(planned_window) windows;
    PH_ARRAY(window_group) groups; /* the one with the latest push first */
} grouping;

static bool is_one(ph_weight weight)
{
    return weight.numerator == weight.denominator;
}

static bool has_fraction(ph_weight weight)
{
    return weight.denominator != 1 && !is_one(weight);
}

static int compare_windows(const void *left, const void *right, void *unused)
{
    (void)unused;
    const planned_window *a = left;
    const planned_window *b = right;
    int order = ph_compare(a->weight.numerator, b->weight.numerator);
    order = order ? order : ph_compare(a->weight.denominator, b->weight.denominator);
    order = order ? order : ph_compare((uint64_t)a->window->series, (uint64_t)b->window->series);
    return order ? order : ph_compare((uint64_t)a->window->id, (uint64_t)b->window->id);
}

static int compare_groups(const void *left, const void *right, void *unused)
{
    (void)unused;
    return ph_compare(((const window_group *)right)->last_seq,
                      ((const window_group *)left)->last_seq);
}

static grouping group_what_is_new(const coverage *had, const plan *next)
{
    grouping out = {0};
    for (size_t i = 0; i < next->windows.count; i++) {
        const planned_window *planned = &next->windows.items[i];
        if (planned->weight.numerator &&
            coverage_seq_of(had, planned->window->id) != planned->window->last_seq)
            must(PH_PUSH(&out.windows, *planned));
    }
    PH_SORT(&out.windows, compare_windows, NULL);
    for (size_t i = 0; i < out.windows.count; i++) {
        const planned_window *planned = &out.windows.items[i];
        if (!i || !same_weight(planned->weight, planned[-1].weight))
            must(PH_PUSH(&out.groups, (window_group){planned, .weight = planned->weight}));
        window_group *group = &out.groups.items[out.groups.count - 1];
        group->count++;
        group->last_seq = MAX(group->last_seq, planned->window->last_seq);
        if (!planned->window->is_sealed)
            group->last_push = MAX(group->last_push, planned->window->last_push);
    }
    PH_SORT(&out.groups, compare_groups, NULL);
    return out;
}

static void grouping_clear(grouping *self)
{
    free(self->windows.items);
    free(self->groups.items);
}

static ph_profile *kept_sum_of(const weighing *self, ph_weight weight)
{
    for (size_t i = 0; i < self->kept_count; i++) {
        if (same_weight(self->kept[i].weight, weight))
            return self->kept[i].sum;
    }
    return NULL;
}

/* Whether a sum for that weight can start from nothing. */
static bool can_start_sum(const weighing *self, const coverage *had, ph_weight weight)
{
    for (size_t i = 0; i < had->windows.count; i++) {
        ph_weight other = had->windows.items[i].weight;
        if (same_weight(other, weight) || (has_fraction(other) && !self->fractions))
            return false;
    }
    return true;
}

bool weighing_can_add(const weighing *self, const coverage *had, const plan *next)
{
    grouping added = group_what_is_new(had, next);
    size_t sums = self->kept_count;
    bool can = true;
    for (size_t i = 0; can && i < added.groups.count; i++) {
        ph_weight weight = added.groups.items[i].weight;
        if (has_fraction(weight) && !kept_sum_of(self, weight))
            can = ++sums <= MAX_KEPT_SUMS && can_start_sum(self, had, weight);
    }
    grouping_clear(&added);
    return can;
}

static int64_t last_push_of(const catalog *known)
{
    int64_t last = 0;
    for (size_t i = 0; i < known->windows.count; i++)
        last = MAX(last, known->windows.items[i].last_push);
    return last;
}

static ph_profile *keep_sum(weighing *self, ph_weight weight, ph_profile *sum)
{
    assert(self->kept_count < MAX_KEPT_SUMS);
    self->kept[self->kept_count++] = (kept_sum){weight, sum};
    return sum;
}

/* These two take over sum->part or leave it, and return false when out of memory. */

static bool add_first(weighing *self, ph_weighted_sum *sum, const window_group *group,
                      int64_t last_push)
{
    if (!ph_weighted_sum_add(sum, group->weight))
        return false;
    if (has_fraction(group->weight) && group->last_push + PH_HOUR >= last_push &&
        self->kept_count < MAX_KEPT_SUMS) {
        keep_sum(self, group->weight, sum->part);
        sum->part = must_have(ph_profile_new());
    }
    return true;
}

static bool add_later(weighing *self, ph_weighted_sum *sum, ph_weight weight)
{
    if (!has_fraction(weight))
        return ph_weighted_sum_add(sum, weight);
    ph_profile *earlier = kept_sum_of(self, weight);
    earlier = earlier ? earlier : keep_sum(self, weight, must_have(ph_profile_new()));
    return ph_weighted_copy_contexts(earlier, sum->whole) &&
           ph_weighted_sum_extend(sum, earlier, weight);
}

void weighing_add(weighing *self, window_source from, const coverage *had, const plan *next,
                  ph_profile *whole)
{
    bool is_first = !had->windows.count;
    int64_t last_push = last_push_of(&next->catalog);
    grouping added = group_what_is_new(had, next);
    self->fractions = self->fractions ? self->fractions : must_have(ph_profile_new());
    ph_weighted_sum sum = {whole, self->fractions, must_have(ph_profile_new())};
    bool allocated = true;
    for (size_t i = 0; i < added.groups.count && allocated && db_ok(from.db); i++) {
        const window_group *group = &added.groups.items[i];
        if (is_one(group->weight)) {
            from.load(from.closure, group->windows, group->count, whole);
            continue;
        }
        allocated = ph_weighted_copy_contexts(sum.part, whole) &&
                    ph_weighted_copy_contexts(sum.fractions, whole);
        if (allocated)
            from.load(from.closure, group->windows, group->count, sum.part);
        if (allocated && db_ok(from.db))
            allocated = is_first ? add_first(self, &sum, group, last_push)
                                 : add_later(self, &sum, group->weight);
        ph_profile_clear_records(sum.part);
    }
    if (!allocated || (is_first && db_ok(from.db) && !ph_weighted_sum_round(&sum)))
        db_check_decoded(from.db, PH_ENOMEM, "a window");
    ph_profile_free(sum.part);
    grouping_clear(&added);
    if (!self->kept_count)
        weighing_clear(self);
}

size_t weighing_bytes(const weighing *self)
{
    size_t bytes = self->fractions ? ph_profile_bytes(self->fractions) : 0;
    for (size_t i = 0; i < self->kept_count; i++)
        bytes += ph_profile_bytes(self->kept[i].sum);
    return bytes;
}

void weighing_clear(weighing *self)
{
    ph_profile_free(self->fractions);
    for (size_t i = 0; i < self->kept_count; i++)
        ph_profile_free(self->kept[i].sum);
    *self = (weighing){0};
}
