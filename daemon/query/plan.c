#include "daemon/query/plan.h"

#include "common/values.h"
#include "model/weighted.h"
#include "selection/decay.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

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
    size_t count = all->count ? sort_distinct(all->items, all->count) : 0;
    for (size_t i = 0; i < count; i++)
        list_name(&list, all->items[i]);
    free((void *)all->items);
    return finish_list(&list);
}

/* Says what does exist. `missing` is a build or workload that does not, or NULL. */
static bool fail_empty(const catalog *known, const char *what, const char *missing, failure *why)
{
    names builds = {0};
    names workloads = {0};
    names methods = {0};
    extent all = {0};
    for (size_t i = 0; i < known->windows.count; i++) {
        const window_info *window = &known->windows.items[i];
        extent_add(&all, window);
        must(PH_PUSH(&builds, window->build->name) && PH_PUSH(&workloads, window->workload));
        must(PH_PUSH(&methods, ph_method_name(window->method)));
    }
    char *build_names = list_distinct(&builds);
    char *workload_names = list_distinct(&workloads);
    char *method_names = list_distinct(&methods);
    bool has_methods = strcmp(method_names, ph_method_name(PH_METHOD_UNKNOWN)) != 0;
    fail(why, FAIL_EMPTY_SELECTION,
         "%s%s%s%s; the profile has samples from %s to %s, in the builds: %s; and the workloads: "
         "%s%s%s",
         what, missing ? " '" : "", missing ? PH_SHOW(missing) : "", missing ? "'" : "",
         ph_format_time(all.since).text, ph_format_time(all.until).text, build_names,
         workload_names, has_methods ? "; by the methods: " : "", has_methods ? method_names : "");
    free(method_names);
    free(build_names);
    free(workload_names);
    return false;
}

/* Other names are whole or wrong: v1 does not stand for v10, nor 2024013 for 20240131. */
static bool is_build_id(const char *name)
{
    enum { SHORTEST_ID = 7, SHORTEST_WITHOUT_LETTERS = 16 };
    size_t length = strlen(name);
    return strspn(name, "0123456789abcdefABCDEF") == length &&
           length >=
               (strspn(name, "0123456789") == length ? SHORTEST_WITHOUT_LETTERS : SHORTEST_ID);
}

const build_info *plan_find_build(const catalog *known, const char *name, failure *why)
{
    const window_info *end = known->windows.items + known->windows.count;
    const build_info *found = NULL;
    names fitting = {0};
    for (const window_info *at = known->windows.items; at < end; at = end_of_build(known, at)) {
        if (strcmp(at->build->name, name) == 0) {
            free((void *)fitting.items);
            return at->build;
        }
        if (*name && is_build_id(at->build->name) &&
            strncasecmp(at->build->name, name, strlen(name)) == 0) {
            found = at->build;
            must(PH_PUSH(&fitting, found->name));
        }
    }
    size_t count = fitting.count;
    char *listed = list_distinct(&fitting);
    if (count > 1)
        fail(why, FAIL_BAD_PARAMETER, "'%s' is the start of %zu builds: %s", PH_SHOW(name), count,
             listed);
    else if (!count)
        fail_empty(known, "no build", name, why);
    free(listed);
    return count == 1 ? found : NULL;
}

typedef PH_ARRAY(const build_info *) build_list;

/* Leaves the list empty for all builds, or if there is no default. */
static bool find_builds(plan *self, const ph_selection *selection, build_list *out, failure *why)
{
    catalog *known = &self->catalog;
    for (size_t i = 0; i < selection->builds.count; i++) {
        const build_info *build = plan_find_build(known, selection->builds.items[i], why);
        if (!build)
            return false;
        must(PH_PUSH(out, build));
    }
    if (selection->all_builds || selection->builds.count)
        return true;
    default_build chosen = default_build_of(known, selection);
    self->is_pinned = known->pinned;
    self->build_warning = chosen.warning;
    for (size_t i = 0; chosen.name && !out->count && i < known->windows.count; i++) {
        if (strcmp(known->windows.items[i].build->name, chosen.name) == 0)
            must(PH_PUSH(out, known->windows.items[i].build));
    }
    return true;
}

/* A misspelled name beside a right one would otherwise pass unnoticed. */
static bool check_workloads(const catalog *known, const ph_selection *selection, failure *why)
{
    const window_info *end = known->windows.items + known->windows.count;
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

static bool is_among(const build_list *builds, const build_info *build)
{
    for (size_t i = 0; i < builds->count; i++) {
        if (builds->items[i] == build)
            return true;
    }
    return false;
}

static void add_window(plan *self, const ph_selection *selection, const window_info *window)
{
    const ph_workload *named = ph_selection_workload(selection, window->workload);
    const window_info *last =
        self->windows.count ? self->windows.items[self->windows.count - 1].window : NULL;
    if (!last || last->build != window->build)
        must(PH_PUSH(&self->builds, window->build));
    if (!last || last->workload != window->workload) {
        const char *shown =
            named ? catalog_format(&self->catalog, "%s", named->as_given) : window->workload;
        must(PH_PUSH(&self->workloads, shown));
    }
    must(PH_PUSH(&self->windows,
                 (planned_window){window, named ? named->weight : (ph_weight){1, 1}}));
    extent_add(&self->extent, window);
}

typedef PH_ARRAY(const window_info *) window_list;

static int compare_names(const void *a, const void *b)
{
    return compare_strings(a, b, NULL);
}

static bool has_name(const names *sorted, const char *name)
{
    return sorted->count && bsearch((const void *)&name, (const void *)sorted->items, sorted->count,
                                    sizeof name, compare_names);
}

/* Words for the builds, or else the workloads, that have only methods which are left out. */
static const char *describe_lost(plan *self, const window_list *covered, bool of_builds)
{
    names kept = {0};
    names lost = {0};
    for (size_t i = 0; i < covered->count; i++) {
        const window_info *window = covered->items[i];
        names *list = self->methods & ph_method_bit(window->method) ? &kept : &lost;
        must(PH_PUSH(list, of_builds ? window->build->name : window->workload));
    }
    kept.count = sort_distinct(kept.items, kept.count);
    name_list listed = {0};
    lost.count = lost.count ? sort_distinct(lost.items, lost.count) : 0;
    for (size_t i = 0; i < lost.count; i++) {
        if (!has_name(&kept, lost.items[i]))
            list_name(&listed, lost.items[i]);
    }
    char *text = finish_list(&listed);
    const char *words =
        catalog_format(&self->catalog, ", with all of the %s%s %s",
                       of_builds ? "build" : "workload", listed.count == 1 ? "" : "s", text);
    free(text);
    free((void *)kept.items);
    free((void *)lost.items);
    return listed.count ? words : "";
}

static const char *warn_of_methods(plan *self, const window_list *covered, bool were_named)
{
    const ph_method_set timer_scale =
        ph_method_bit(PH_METHOD_TIMER) | ph_method_bit(PH_METHOD_UNKNOWN);
    catalog *strings = &self->catalog;
    bool merges_several = self->methods & (self->methods - 1);
    ph_method_set left_out = methods_present(&self->by_method) & ~self->methods;
    if (were_named)
        return merges_several && self->methods != timer_scale
                   ? "several methods are merged as they are, though their counts can differ in "
                     "scale by thousands, so that one may drown the others"
                   : NULL;
    const char *merged = merges_several ? "fragments of unknown method are merged with the "
                                          "timer's, as they most likely are timer samples too; "
                                        : "";
    if (!left_out)
        return *merged ? catalog_format(strings, "%s--method selects one of the two", merged)
                       : NULL;
    return catalog_format(
        strings,
        "%sleft out %s%s%s: methods differ in scale, so an answer takes the best that has enough "
        "data, or else the closest to it; --method selects others",
        merged, methods_describe(&self->by_method, left_out, strings),
        describe_lost(self, covered, true), describe_lost(self, covered, false));
}

static void add_windows(plan *self, const ph_selection *selection, const build_list *builds)
{
    window_list covered = {0};
    for (size_t i = 0; i < self->catalog.windows.count; i++) {
        const window_info *window = &self->catalog.windows.items[i];
        if (selection_covers(selection, window) &&
            (selection->all_builds || is_among(builds, window->build))) {
            must(PH_PUSH(&covered, window));
            methods_add(&self->by_method, window);
        }
    }
    self->methods = selection->methods ? methods_present(&self->by_method)
                                       : methods_by_default(&self->by_method);
    for (size_t i = 0; i < covered.count; i++) {
        if (self->methods & ph_method_bit(covered.items[i]->method))
            add_window(self, selection, covered.items[i]);
    }
    if (self->methods & ~ph_method_bit(PH_METHOD_UNKNOWN))
        self->sampled = methods_describe(&self->by_method, self->methods, &self->catalog);
    self->method_warning = warn_of_methods(self, &covered, selection->methods);
    free((void *)covered.items);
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
    build_list builds = {0};
    bool found =
        find_builds(out, selection, &builds, why) && check_workloads(known, selection, why);
    if (found)
        add_windows(out, selection, &builds);
    free((void *)builds.items);
    if (!found)
        return false;
    if (!out->windows.count && out->is_pinned)
        return fail_empty(known, "the selection is empty in the pinned build", known->pinned, why);
    if (!out->windows.count)
        return fail_empty(known, "the selection is empty", NULL, why);
    PH_SORT(&out->windows, compare_window_ids, NULL);
    out->workloads.count = sort_distinct(out->workloads.items, out->workloads.count);
    check_kinds(out, &(failure){0});
    return true;
}

/* Ages run between the middles of windows, which differ in length. */
static int64_t middle_ms(const window_info *window)
{
    return (window->start + window->end) * 500;
}

static void decay(plan *self, uint64_t half_life)
{
    size_t count = self->windows.count;
    ph_decay_window *timeline = must_have(calloc(count, sizeof *timeline));
    for (size_t i = 0; i < count; i++) {
        const window_info *window = self->windows.items[i].window;
        timeline[i] = (ph_decay_window){middle_ms(window), window->fragments, window->samples};
    }
    int64_t origin = ph_decay_origin(timeline, count, half_life);
    free(timeline);
    uint64_t ahead = 0;
    for (size_t i = 0; i < count; i++) {
        planned_window *planned = &self->windows.items[i];
        int64_t age = origin - middle_ms(planned->window);
        if (age < 0)
            ahead += planned->window->fragments;
        else
            planned->weight = ph_weight_decayed(planned->weight, (uint64_t)age, half_life);
    }
    if (ahead)
        self->decay_warning = catalog_format(
            &self->catalog,
            "ages count from %s, because what is dated later (%" PRIu64
            " fragment%s) is too little to stand for the program; is a sender's clock ahead?",
            ph_format_time(origin / 1000).text, ahead, ahead == 1 ? "" : "s");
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

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool plan_equal(const plan *a, const plan *b)
{
    bool equal = a->windows.count == b->windows.count && a->is_pinned == b->is_pinned &&
                 same_text(a->build_warning, b->build_warning) &&
                 same_text(a->method_warning, b->method_warning) &&
                 methods_equal(&a->by_method, &b->by_method);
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
    put_bool(out, "pinned", self->is_pinned);
    json_object *workloads = put_array(out, "workloads");
    for (size_t i = 0; i < self->workloads.count; i++)
        append_text(workloads, self->workloads.items[i]);
    put_text(out, "since", self->windows.count ? ph_format_time(self->extent.since).text : NULL);
    put_text(out, "until", self->windows.count ? ph_format_time(self->extent.until).text : NULL);
    put_count_if(out, "half_life_seconds", self->half_life, self->half_life / 1000);
    put_kind_and_flags(out, self->has_kind, self->extent.flags);
    put_count(out, "fragments", self->extent.fragments);
    put_count(out, "samples", self->extent.samples);
    put_text(out, "sampled", self->sampled);
    methods_put(&self->by_method, self->methods, out, "methods");
    methods_put(&self->by_method, ~self->methods, out, "left_out_methods");
    put_bool(out, "thin", methods_are_thin(&self->by_method, self->methods));
}

void plan_warn(const plan *self, json_object *warnings)
{
    if (self->build_warning)
        append_text(warnings, self->build_warning);
    if (self->method_warning)
        append_text(warnings, self->method_warning);
    if (self->decay_warning)
        append_text(warnings, self->decay_warning);
}
