/* plan_test.c: which windows a selection comes to, and with which weights. */
#include "daemon/cache/coverage.h"
#include "daemon/fixture.h"
#include "support/lines.h"
#include "support/run.h"

#define SAMPLES "main:100:0\n 1: 100\n"

static void clear_plan(void *self)
{
    plan_clear(self);
}

static const plan *plan_of(store *from, const char *const *pairs, failure *why)
{
    plan *made = keep_with(keep_new(sizeof *made), clear_plan);
    *why = (failure){0};
    db_begin_reading(&from->db);
    plan_make(&from->db, selection_with(pairs), made, why);
    db_finish(&from->db, why);
    return made;
}

/* "build/workload@hour*weight" for each window, or the refusal. */
static const char *windows_of(store *from, const char *const *pairs)
{
    failure why;
    const plan *made = plan_of(from, pairs, &why);
    if (why.code)
        return format("%s", why.error.message);
    line_writer *list = lines_open();
    for (size_t i = 0; i < made->windows.count; i++) {
        const planned_window *planned = &made->windows.items[i];
        const window_info *window = planned->window;
        cr_expect_eq(plan_find(made, window->id), planned);
        lines_print(list, "%s/%s@%d*%g ", window->build->name, window->workload,
                    (int)((window->start - FIRST_DAY) / PH_HOUR),
                    ph_weight_as_double(planned->weight));
    }
    return lines_take(list);
}

static store *two_builds(void)
{
    store *self = store_new(0);
    store_text(self, SAMPLES, (fragment_labels){"v1", "web", .hour = 0});
    store_text(self, SAMPLES, (fragment_labels){"v2", "web", .hour = 1});
    store_text(self, SAMPLES, (fragment_labels){"v2", "batch", .hour = 3});
    return self;
}

Test(plan, takes_the_default_build_unless_builds_are_named)
{
    store *self = two_builds();
    expect_text(windows_of(self, NULL), "v2/web@1*1 v2/batch@3*1 ");
    expect_text(windows_of(self, ARGS("build", "v1")), "v1/web@0*1 ");
    expect_text(windows_of(self, ARGS("build", "all", "workload", "web")),
                "v1/web@0*1 v2/web@1*1 ");
    store_begin(self);
    catalog_pin(&self->db, "app", "v1");
    cr_assert(store_commit(self, &(failure){0}));
    expect_text(windows_of(self, NULL), "v1/web@0*1 ");
}

Test(plan, a_time_takes_each_window_that_it_touches)
{
    store *self = two_builds();
    expect_text(windows_of(self, ARGS("build", "all", "since", "2024-01-01T01:59:59Z")),
                "v2/web@1*1 v2/batch@3*1 ");
    expect_text(windows_of(self, ARGS("build", "all", "until", "2024-01-01T01:00:00Z")),
                "v1/web@0*1 ");
    expect_text(windows_of(self, ARGS("until", "2024-01-01T01:00:00Z")), "v1/web@0*1 ");
}

Test(plan, a_workloads_weight_and_the_decay_multiply)
{
    const char *const *selection =
        ARGS("workload", "web=3", "workload", "batch", "half_life", "1h");
    expect_text(windows_of(two_builds(), selection), "v2/web@1*0.75 v2/batch@3*1 ");
}

Test(plan, takes_the_best_method_that_has_enough_data)
{
    store *self = store_new(0);
    store_text(self, SAMPLES,
               (fragment_labels){"v1", "timed", 0, PH_METHOD_TIMER, PH_ENOUGH_TIMER_SAMPLES});
    store_text(self, SAMPLES,
               (fragment_labels){"v1", "traced", 0, PH_METHOD_SOFTWARE, PH_ENOUGH_BRANCHES - 1});
    expect_text(windows_of(self, NULL), "v1/timed@0*1 ");
    store_text(self, SAMPLES, (fragment_labels){"v1", "traced", 0, PH_METHOD_SOFTWARE, 1});
    expect_text(windows_of(self, NULL), "v1/traced@0*1 ");
    expect_contains(plan_of(self, NULL, &(failure){0})->method_warning, "5000 timer samples");
    expect_text(windows_of(self, ARGS("method", "all")), "v1/timed@0*1 v1/traced@0*1 ");
}

Test(plan, says_what_there_is_when_it_finds_nothing)
{
    store *self = two_builds();
    expect_contains(windows_of(self, ARGS("build", "v")), "no build 'v'");
    expect_contains(windows_of(self, ARGS("build", "v")), "v1, v2");
    expect_contains(windows_of(self, ARGS("workload", "web", "workload", "wbe")), "batch, web");
    store_text(self, "[main]:1:1\n 1: 1\n", (fragment_labels){.build = "contexts"});
    expect_contains(windows_of(self, ARGS("build", "all")), "cannot be merged");
}

Test(plan, changes_only_with_a_push_to_what_it_selects)
{
    store *self = two_builds();
    const char *const *first_build = ARGS("build", "v1");
    coverage before = {0};
    coverage_set(&before, plan_of(self, first_build, &(failure){0}));
    store_text(self, SAMPLES, (fragment_labels){"v2", "web", .hour = 0});
    cr_expect(coverage_equals(&before, plan_of(self, first_build, &(failure){0})));
    store_text(self, SAMPLES, (fragment_labels){"v1", "web", .hour = 0});
    cr_expect_not(coverage_equals(&before, plan_of(self, first_build, &(failure){0})));
    coverage_clear(&before);
}
