#include "daemon/query/plan.h"

#include "model/weighted.h"
#include "proto/values.h"

#include <stdlib.h>

/* Names for a message, of which only the first few are spelled out. */
typedef struct {
    ph_buffer text;
    size_t count;
} name_list;

static void list_name(name_list *list, const char *name)
{
    enum { MAX_BYTES = 250 };
    bool was_cut = list->text.size > MAX_BYTES;
    ph_put_string(&list->text, was_cut || !list->count ? "" : ", ");
    ph_put_string(&list->text, was_cut ? "" : PH_SHOW(name));
    ph_put_string(&list->text, !was_cut && list->text.size > MAX_BYTES ? ", ..." : "");
    list->count++;
}

static char *finish_list(name_list *list)
{
    return must_have(ph_buffer_take_string(&list->text));
}

bool fail_unknown_profile(database *db, const char *profile, failure *why)
{
    name_list known = {0};
    sqlite3_stmt *rows = NULL;
    for (const char *name; (name = catalog_next_profile(db, &rows));)
        list_name(&known, name);
    char *names = finish_list(&known);
    fail(why, FAIL_UNKNOWN_PROFILE, "no profile '%s'; %s%s", PH_SHOW(profile),
         known.count ? "the profiles are: " : "nothing has been pushed yet", names);
    free(names);
    return false;
}

typedef PH_ARRAY(const char *) names;

static int compare_strings(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Returns how many distinct names there are, which come first. */
static size_t sort_distinct(const char **items, size_t count)
{
    ph_sort((void *)items, count, sizeof *items, compare_strings, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!kept || strcmp(items[kept - 1], items[i]) != 0)
            items[kept++] = items[i];
    }
    return kept;
}

static char *list_distinct(names *all)
{
    name_list list = {0};
    for (size_t i = 0, count = sort_distinct(all->items, all->count); i < count; i++)
        list_name(&list, all->items[i]);
    free((void *)all->items);
    return finish_list(&list);
}

/* Says what does exist. `missing` is a build or workload that does not, or NULL. */
static bool fail_empty(const catalog *known, const char *what, const char *missing, failure *why)
{
    names builds = {0};
    names workloads = {0};
    extent all = {0};
    for (size_t i = 0; i < known->windows.count; i++) {
        const window_info *window = &known->windows.items[i];
        extent_add(&all, window);
        must(PH_PUSH(&builds, window->build->name) && PH_PUSH(&workloads, window->workload));
    }
    char *build_names = list_distinct(&builds);
    char *workload_names = list_distinct(&workloads);
    fail(
        why, FAIL_EMPTY_SELECTION,
        "%s%s%s%s; the profile has samples from %s to %s, in the builds: %s; and the workloads: %s",
        what, missing ? " '" : "", missing ? PH_SHOW(missing) : "", missing ? "'" : "",
        ph_format_time(all.since).text, ph_format_time(all.until).text, build_names,
        workload_names);
    free(build_names);
    free(workload_names);
    return false;
}

/* A misspelled name beside a right one would otherwise pass unnoticed. */
static bool check_names(const catalog *known, const ph_selection *selection, failure *why)
{
    const window_info *end = known->windows.items + known->windows.count;
    for (size_t i = 0; i < selection->builds.count; i++) {
        const window_info *window = known->windows.items;
        while (window < end && strcmp(window->build->name, selection->builds.items[i]) != 0)
            window = end_of_build(known, window);
        if (window == end)
            return fail_empty(known, "no build", selection->builds.items[i], why);
    }
    for (size_t i = 0; i < selection->workloads.count; i++) {
        const ph_workload *wanted = &selection->workloads.items[i];
        const window_info *window = known->windows.items;
        while (window < end && ph_selection_workload(selection, window->workload) != wanted)
            window++;
        if (window == end)
            return fail_empty(known, "no workload", wanted->as_given, why);
    }
    return true;
}

static bool covers(const ph_selection *selection, const window_info *window)
{
    return selection->since < selection->until && window->end > selection->since &&
           window->start < selection->until &&
           (!selection->workloads.count || ph_selection_workload(selection, window->workload));
}

typedef struct {
    const build_info *build;
    extent selected;
} build_extent;

static build_extent measure_build(const catalog *known, const ph_selection *selection,
                                  const window_info **at)
{
    build_extent out = {.build = (*at)->build};
    for (const window_info *end = end_of_build(known, *at); *at < end; ++*at) {
        if (covers(selection, *at))
            extent_add(&out.selected, *at);
    }
    return out;
}

/* The newest build that is more than a canary. Ties go to more samples, then to the later name,
 * never to the order of arrival. */
static const build_info *default_build(const catalog *known, const ph_selection *selection)
{
    const window_info *end = known->windows.items + known->windows.count;
    uint64_t busiest = 0;
    for (const window_info *at = known->windows.items; at < end;)
        busiest = ph_count_max(busiest, measure_build(known, selection, &at).selected.samples);

    build_extent best = {0};
    for (const window_info *at = known->windows.items; at < end;) {
        build_extent next = measure_build(known, selection, &at);
        if (!next.selected.fragments || (ph_uint128)next.selected.samples * 5 < busiest)
            continue;
        if (!best.build || next.build->first_hour > best.build->first_hour ||
            (next.build->first_hour == best.build->first_hour &&
             next.selected.samples >= best.selected.samples))
            best = next;
    }
    return best.build;
}

static bool is_named(const ph_selection *selection, const build_info *build)
{
    for (size_t i = 0; i < selection->builds.count; i++) {
        if (strcmp(selection->builds.items[i], build->name) == 0)
            return true;
    }
    return selection->all_builds;
}

static void add_window(plan *self, const ph_selection *selection, const window_info *window)
{
    const ph_workload *named = ph_selection_workload(selection, window->workload);
    const planned_window *last =
        self->windows.count ? &self->windows.items[self->windows.count - 1] : NULL;
    if (!last || last->window->build != window->build)
        must(PH_PUSH(&self->builds, window->build));
    if (!last || last->window->workload != window->workload) {
        const char *shown = named ? named->as_given : window->workload;
        char *copy = must_have(ph_arena_alloc(&self->catalog.strings, strlen(shown) + 1));
        must(PH_PUSH(&self->workloads, memcpy(copy, shown, strlen(shown) + 1)));
    }
    must(PH_PUSH(&self->windows,
                 (planned_window){window, named ? named->weight : (ph_weight){1, 1}}));
    extent_add(&self->extent, window);
}

static bool check_kinds(plan *self, failure *why)
{
    const build_info *first = NULL;
    for (size_t i = 0; i < self->builds.count; i++) {
        const build_info *build = self->builds.items[i];
        if (build->has_kind && first && first->kind != build->kind)
            return fail(why, FAIL_WRONG_KIND,
                        "build '%s' is %s and build '%s' is %s, so they cannot be merged",
                        first->name, ph_kind_description(first->kind), build->name,
                        ph_kind_description(build->kind));
        if (build->has_kind && !first)
            first = build;
    }
    self->has_kind = first != NULL;
    self->extent.flags |= first ? first->kind : 0;
    return true;
}

static int compare_window_ids(const void *left, const void *right, void *unused)
{
    (void)unused;
    const planned_window *a = left;
    const planned_window *b = right;
    return ph_compare((uint64_t)a->window->id, (uint64_t)b->window->id);
}

bool plan_windows(database *db, const ph_selection *selection, plan *out, failure *why)
{
    const catalog *known = &out->catalog;
    catalog_read(db, selection->profile, &out->catalog);
    if (!known->windows.count)
        return fail_unknown_profile(db, selection->profile, why);
    if (!check_names(known, selection, why))
        return false;

    bool by_default = !selection->all_builds && !selection->builds.count;
    const build_info *chosen = by_default ? default_build(known, selection) : NULL;
    for (size_t i = 0; i < known->windows.count; i++) {
        const window_info *window = &known->windows.items[i];
        if (covers(selection, window) &&
            (window->build == chosen || is_named(selection, window->build)))
            add_window(out, selection, window);
    }
    if (!out->windows.count)
        return fail_empty(known, "the selection is empty", NULL, why);
    PH_SORT(&out->windows, compare_window_ids, NULL);
    out->workloads.count = sort_distinct(out->workloads.items, out->workloads.count);
    check_kinds(out, &(failure){0});
    return true;
}

/* Ages run between the middles of windows, which differ in length. */
static void decay(plan *self, uint64_t half_life)
{
    enum { HALF_A_SECOND = 500 };
    int64_t newest = 0;
    for (size_t i = 0; i < self->windows.count; i++) {
        const window_info *window = self->windows.items[i].window;
        newest = window->start + window->end > newest ? window->start + window->end : newest;
    }
    for (size_t i = 0; i < self->windows.count; i++) {
        planned_window *planned = &self->windows.items[i];
        int64_t twice_the_age = newest - planned->window->start - planned->window->end;
        planned->weight =
            ph_weight_decayed(planned->weight, (uint64_t)twice_the_age * HALF_A_SECOND, half_life);
    }
}

bool plan_make(database *db, const ph_selection *selection, plan *out, failure *why)
{
    if (!plan_windows(db, selection, out, why))
        return false;
    out->half_life = selection->half_life;
    if (out->half_life)
        decay(out, out->half_life);
    return check_kinds(out, why);
}

void plan_clear(plan *self)
{
    catalog_clear(&self->catalog);
    free(self->windows.items);
    free((void *)self->builds.items);
    free((void *)self->workloads.items);
    *self = (plan){0};
}

bool plan_equal(const plan *a, const plan *b)
{
    bool equal = a->windows.count == b->windows.count;
    for (size_t i = 0; equal && i < a->windows.count; i++) {
        const window_info *left = a->windows.items[i].window;
        const window_info *right = b->windows.items[i].window;
        equal = left->id == right->id && left->last_seq == right->last_seq &&
                left->build->has_kind == right->build->has_kind &&
                left->build->respelled_seq == right->build->respelled_seq &&
                left->build->symbols_seq == right->build->symbols_seq &&
                left->build->graphs_seq == right->build->graphs_seq;
    }
    return equal;
}

const planned_window *plan_find(const plan *self, int64_t window)
{
    size_t low = 0;
    for (size_t high = self->windows.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (self->windows.items[middle].window->id < window)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < self->windows.count && self->windows.items[low].window->id == window;
    return found ? &self->windows.items[low] : NULL;
}

build_ids plan_builds_with_graphs(const plan *self)
{
    build_ids ids = {0};
    for (size_t i = self->builds.count; i-- > 0;) {
        if (self->builds.items[i]->graphs_seq)
            must(PH_PUSH(&ids, self->builds.items[i]->id));
    }
    return ids;
}

void plan_put(const plan *self, json_object *out)
{
    json_object *builds = put_array(out, "builds");
    for (size_t i = 0; i < self->builds.count; i++)
        append_text(builds, self->builds.items[i]->name);
    json_object *workloads = put_array(out, "workloads");
    for (size_t i = 0; i < self->workloads.count; i++)
        append_text(workloads, self->workloads.items[i]);
    put_text(out, "since", self->windows.count ? ph_format_time(self->extent.since).text : NULL);
    put_text(out, "until", self->windows.count ? ph_format_time(self->extent.until).text : NULL);
    put_count_if(out, "half_life_seconds", self->half_life, self->half_life / 1000);
    put_kind_and_flags(out, self->has_kind, self->extent.flags);
    put_count(out, "fragments", self->extent.fragments);
    put_count(out, "samples", self->extent.samples);
}
