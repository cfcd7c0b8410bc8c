/* Decay, the default build and the default methods, as functions on arrays. */
#include "profiles.h"

#include "selection/method.h"

#include <profhub/selection.h>

#define HOUR INT64_C(3600000)
#define DAY (24 * HOUR)

static ph_window hour_at(int64_t hour, uint64_t fragments)
{
    return (ph_window){hour * HOUR, (hour + 1) * HOUR, fragments, 100 * fragments, {1, 1}};
}

static uint64_t of_1024(const ph_window *window)
{
    return ph_count_scale(1024, window->weight);
}

Test(selection, each_half_life_halves_a_weight)
{
    ph_window windows[] = {hour_at(102, 1), hour_at(100, 1), hour_at(101, 1)};
    windows[1].weight = (ph_weight){3, 1};
    ph_decay decay;
    cr_assert_eq(ph_decay_apply(windows, 3, HOUR, &decay, NULL), PH_OK);
    expect_count(of_1024(&windows[0]), 1024);
    expect_count(of_1024(&windows[1]), 768);
    expect_count(of_1024(&windows[2]), 512);
    expect_count(decay.origin_ms, 102 * HOUR + HOUR / 2);
    expect_count(decay.fragments_ahead, 0);
}

Test(selection, ages_do_not_count_from_a_clock_that_runs_ahead)
{
    ph_window windows[] = {hour_at(100, 50), hour_at(101, 50), hour_at(121, 1)};
    ph_decay decay;
    cr_assert_eq(ph_decay_apply(windows, 3, HOUR, &decay, NULL), PH_OK);
    expect_count(of_1024(&windows[1]), 1024);
    expect_count(of_1024(&windows[2]), 1024);
    expect_count(decay.fragments_ahead, 1);
}

Test(selection, decay_refuses_what_it_cannot_compute)
{
    ph_window windows[] = {hour_at(1, 1), hour_at(2, 1), hour_at(-1, 1)};
    cr_expect_eq(ph_decay_apply(NULL, 0, HOUR, NULL, NULL), PH_OK);
    cr_expect_eq(ph_decay_apply(windows, 2, 0, NULL, NULL), PH_EUNSUPPORTED);
    cr_expect_eq(ph_decay_apply(windows, 3, HOUR, NULL, NULL), PH_EUNSUPPORTED);
    windows[1].weight.denominator = 0;
    cr_expect_eq(ph_decay_apply(windows, 2, HOUR, NULL, NULL), PH_EUNSUPPORTED);
    expect_count(of_1024(&windows[0]), 1024);
}

Test(selection, the_default_build_is_the_newest_with_a_fifth_of_the_samples)
{
    ph_build_traffic traffic[] = {{"new", 11 * DAY, 1, 100, PH_METHOD_TIMER},
                                  {"old", 10 * DAY, 5, 500, PH_METHOD_TIMER},
                                  {"old", 11 * DAY, 5, 500, PH_METHOD_TIMER}};
    ph_build_choice choice;
    cr_assert_eq(ph_default_build_find(traffic, 3, &choice, NULL), PH_OK);
    expect_text(choice.build, "old");
    expect_text(choice.passed_over, "new");

    traffic[0].fragments = 2;
    traffic[0].samples = 200;
    cr_assert_eq(ph_default_build_find(traffic, 3, &choice, NULL), PH_OK);
    expect_text(choice.build, "new");
    cr_expect_null(choice.passed_over);

    cr_assert_eq(ph_default_build_find(NULL, 0, &choice, NULL), PH_OK);
    cr_expect_null(choice.build);
    traffic[0].first_ms = -1;
    cr_expect_eq(ph_default_build_find(traffic, 3, &choice, NULL), PH_EUNSUPPORTED);
}

Test(selection, the_default_method_is_the_best_with_enough_data)
{
    const ph_method_set timer = ph_method_bit(PH_METHOD_TIMER);
    const ph_method_set hardware = ph_method_bit(PH_METHOD_HARDWARE);
    ph_method_total totals[PH_METHODS] = {[PH_METHOD_TIMER] = {1, 1, PH_ENOUGH_TIMER_SAMPLES},
                                          [PH_METHOD_HARDWARE] = {1, 1, PH_ENOUGH_BRANCHES - 1}};
    expect_count(ph_methods_by_default(totals), timer);
    cr_expect(ph_methods_are_thin(totals, hardware));
    cr_expect_not(ph_methods_are_thin(totals, timer));
    totals[PH_METHOD_HARDWARE].observations++;
    expect_count(ph_methods_by_default(totals), hardware);
}
