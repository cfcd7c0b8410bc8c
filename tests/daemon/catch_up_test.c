/* catch_up_test.c: what a view keeps up to date between a push and the next question. */
#include "daemon/cache/catch_up.h"
#include "daemon/cached.h"
#include "daemon/runtime/memory_account.h"
#include "daemon/store/upkeep/fold.h"
#include "support/indexed.h"
#include "support/random_profile.h"
#include "support/run.h"

#include <stdlib.h>

/* Returns how many records the view's index has read since it was built. */
static uint64_t ask_for_counts(cached_store *self, const char *const *pairs)
{
    lease taken = acquire(self, pairs);
    const ph_count_index *counts = merged_counts(taken.merged, &(failure){0});
    cr_assert_not_null(counts);
    expect_index_agrees(taken.merged->profile, counts, "a view");
    expect_count(taken.merged->left_out, ph_profile_left_out(taken.merged->profile));
    ph_summary computed;
    cr_assert_eq(ph_summary_compute(taken.merged->profile, &computed, NULL), PH_OK);
    expect_count(taken.merged->summary.total_count, computed.total_count);
    uint64_t read = ph_count_index_updated_records(counts);
    view_release(&self->views, &taken);
    return read;
}

Test(catch_up, the_index_of_counts_follows_pushes_folds_and_new_windows)
{
    enum { STEPS = 20 };
    const char *const *workloads = ARGS("a", "b", "c");
    const char *const *weights = ARGS("workload", "a=0.3", "workload", "b=3", "workload", "c");
    const char *const *selections[] = {ARGS("since", "2024-01-01"), weights,
                                       args_join(weights, ARGS("half_life", "3h"))};
    cached_store *self = cached_store_new(PLENTY);
    random_source source = {17};
    for (size_t run = 0; run < 2 * RANDOM_KINDS; run++) {
        const char *build = format("run%zu", run);
        size_t followed[PH_LENGTH(selections)] = {0};
        for (size_t step = 0; step < STEPS; step++) {
            char *text = random_profile(&source, (random_kind)(run / 2),
                                        run % 2 ? RANDOM_CONFLICTING : RANDOM_AGREEING);
            store_text(self->store, keep_with(text, free),
                       (fragment_labels){build, workloads[step % 3], .hour = (int64_t)step / 8});
            if (random_below(&source, 3) == 0)
                cr_assert_neq(store_fold_step(self->store, &(fold_job){0},
                                              random_below(&source, 2) * PLENTY, &(failure){0}),
                              FOLD_FAILED);
            for (size_t i = 0; step >= 2 && i < PH_LENGTH(selections); i++) {
                if (random_below(&source, 4))
                    followed[i] +=
                        ask_for_counts(self, args_join(selections[i], ARGS("build", build))) > 0;
            }
        }
        for (size_t i = 0; i < PH_LENGTH(selections); i++)
            cr_expect_gt(followed[i], 0, "run %zu, selection %zu", run, i);
    }
}

Test(catch_up, only_a_view_that_is_asked_for_counts_pays_for_their_index)
{
    cached_store *self = cached_store_new(PLENTY);
    store_text(self->store, ONCE "f:1:0\n 1: 1\n", (fragment_labels){0});
    text_now(self, NULL);
    uint64_t without = view_cache_bytes(&self->views);
    expect_count(ask_for_counts(self, NULL), 0);
    uint64_t with = view_cache_bytes(&self->views);
    cr_expect_gt(with, without);
    text_now(self, NULL);
    expect_count(view_cache_bytes(&self->views), with);

    store_text(self->store, ONCE, (fragment_labels){0});
    expect_count(ask_for_counts(self, NULL), 1);
    for (int pushes = 1; pushes <= 3; pushes++) {
        store_text(self->store, ONCE, (fragment_labels){0});
        lease taken = acquire(self, NULL);
        cr_expect_eq(taken.merged->counts != NULL, pushes <= 2);
        view_release(&self->views, &taken);
    }
    expect_count(view_cache_bytes(&self->views), without);
}

typedef struct {
    cached_store *cached;
    memory_account memory;
    job_queue queue;
    recent_orders recent;
} followed_store;

static uint64_t shrink(void *views, uint64_t bytes)
{
    return view_cache_shrink(views, bytes);
}

static void destroy_followed(void *closure)
{
    followed_store *self = closure;
    recent_orders_destroy(&self->recent);
    queue_destroy(&self->queue);
    account_destroy(&self->memory);
}

static followed_store *followed_store_new(void)
{
    followed_store *self = keep_new(sizeof *self);
    self->cached = cached_store_new(PLENTY);
    account_init(&self->memory, PLENTY, shrink, &self->cached->views);
    queue_init(&self->queue);
    self->recent = (recent_orders){&self->cached->views, &self->memory, .queue = &self->queue};
    recent_orders_init(&self->recent);
    return keep_with(self, destroy_followed);
}

static const char *ask_at(followed_store *self, const char *const *pairs, uint64_t now)
{
    recent_orders_note(&self->recent, &(view_order){.selection = selection_with(pairs)}, now);
    return text_now(self->cached, pairs);
}

/* Runs the jobs that follow a commit, and returns how many views they have updated. */
static uint64_t updates_after(followed_store *self, const char *profile, uint64_t now)
{
    uint64_t before = self->cached->views.updates;
    recent_orders_catch_up(&self->recent, profile, now);
    job *queued;
    cr_assert(queue_take_all(&self->queue, 0, &queued));
    for (job *next; queued; queued = next) {
        next = queued->next;
        queued->run(queued, self->cached->reader);
    }
    return self->cached->views.updates - before;
}

Test(catch_up, only_the_first_push_soon_after_a_question_is_added_at_once)
{
    followed_store *self = followed_store_new();
    const char *const *pairs = ARGS("build", "v1", "workload", "web=2");
    const fragment_labels labels = {"v1", .workload = "web"};
    store_text(self->cached->store, ONCE, labels);
    ask_at(self, pairs, 0);
    expect_text(ask_at(self, pairs, 1), TWICE);

    store_text(self->cached->store, ONCE, labels);
    expect_count(updates_after(self, "another", 2), 0);
    expect_count(updates_after(self, "app", 2), 1);
    uint64_t plans = self->cached->views.plans;
    expect_text(text_now(self->cached, pairs), "main:4:0\n 1: 4\n");
    expect_count(self->cached->views.plans, plans);

    store_text(self->cached->store, ONCE, labels);
    expect_count(updates_after(self, "app", 3), 0);
    expect_text(ask_at(self, pairs, 4), "main:6:0\n 1: 6\n");
    store_text(self->cached->store, ONCE, labels);
    expect_count(updates_after(self, "app", PH_HOUR * 1000ULL), 0);
    expect_count(self->cached->views.loads, 1);
}

Test(catch_up, the_selections_that_were_asked_last_are_followed)
{
    followed_store *self = followed_store_new();
    for (size_t i = 0; i <= MAX_RECENT_ORDERS; i++) {
        const char *build = format("v%zu", i);
        store_text(self->cached->store, ONCE, (fragment_labels){.build = build});
        ask_at(self, ARGS("build", build), i);
        store_text(self->cached->store, ONCE, (fragment_labels){.build = build});
    }
    expect_count(updates_after(self, "app", MAX_RECENT_ORDERS), MAX_RECENT_ORDERS);
    expect_text(text_now(self->cached, ARGS("build", "v0")), TWICE);
    expect_count(self->cached->views.updates, MAX_RECENT_ORDERS + 1);
}

Test(catch_up, nothing_is_copied_or_loaded_for_a_question_that_may_not_come)
{
    followed_store *self = followed_store_new();
    const char *const *pairs = ARGS("half_life", "1h");
    store_text(self->cached->store, TWICE, (fragment_labels){0});
    ask_at(self, pairs, 0);
    lease staying = acquire(self->cached, pairs);
    store_text(self->cached->store, TWICE, (fragment_labels){0});
    expect_count(updates_after(self, "app", 0), 0);
    view_release(&self->cached->views, &staying);

    ask_at(self, pairs, 0);
    store_text(self->cached->store, TWICE, (fragment_labels){.hour = 1});
    expect_count(updates_after(self, "app", 0), 0);
    expect_count(self->cached->views.loads, 1);
    expect_text(ask_at(self, pairs, 0), "main:4:0\n 1: 4\n");

    expect_count(view_cache_shrink(&self->cached->views, 0), 0);
    store_text(self->cached->store, TWICE, (fragment_labels){.hour = 1});
    expect_count(updates_after(self, "app", 0), 0);
    expect_count(self->cached->views.count, 0);
}
