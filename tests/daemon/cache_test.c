/* cache_test.c: merged selections follow the store, and what a lease holds never changes. */
#include "daemon/cached.h"
#include "daemon/store/upkeep/fold.h"
#include "support/random_profile.h"
#include "support/run.h"

#include <stdlib.h>

Test(cache, a_push_is_added_in_place_unless_a_reader_stays)
{
    cached_store *self = cached_store_new(PLENTY);
    store_text(self->store, ONCE, (fragment_labels){0});
    lease first = acquire(self, NULL);
    store_text(self->store, ONCE, (fragment_labels){0});
    lease second = acquire(self, NULL);
    expect_text(text_of_profile(first.merged->profile), ONCE);
    expect_text(text_of_profile(second.merged->profile), TWICE);
    view_release(&self->views, &first);
    const merged *copy = second.merged;
    view_release(&self->views, &second);

    uint64_t seq = store_text(self->store, ONCE, (fragment_labels){0});
    lease third = acquire(self, NULL);
    cr_expect_eq(third.merged, copy);
    expect_count(third.seq, seq);
    expect_count(ph_profile_samples(third.merged->profile), 3);
    view_release(&self->views, &third);
}

Test(cache, the_least_recently_used_selection_goes_first)
{
    cached_store *self = cached_store_new(PLENTY);
    const char *const *builds = ARGS("a", "b", "c");
    for (size_t i = 0; builds[i]; i++)
        store_text(self->store, ONCE, (fragment_labels){.build = builds[i]});
    text_now(self, ARGS("build", "a"));
    self->views.budget = 2 * view_cache_bytes(&self->views);
    text_now(self, ARGS("build", "b"));
    text_now(self, ARGS("build", "a"));
    text_now(self, ARGS("build", "c"));
    expect_count(view_cache_bytes(&self->views), self->views.budget);

    /* A selection that stayed answers an order for seq 0 without a look at the store. */
    uint64_t before = self->store->committed.seq;
    uint64_t after = store_text(self->store, ONCE, (fragment_labels){.build = "d"});
    for (size_t i = 0; i < 2; i++) {
        lease taken;
        view_order order = {.selection = selection_with(ARGS("build", builds[i]))};
        cr_assert_eq(view_acquire(&self->views, self->reader, order, &taken, &(failure){0}),
                     VIEW_LEASED);
        expect_count(taken.seq, i == 0 ? before : after);
        view_release(&self->views, &taken);
    }
}

Test(cache, a_selection_that_finds_nothing_leaves_nothing_behind)
{
    cached_store *self = cached_store_new(PLENTY);
    store_text(self->store, ONCE, (fragment_labels){0});
    failure why;
    view_order order = {.selection = selection_with(ARGS("build", "absent"))};
    cr_expect_eq(view_acquire(&self->views, self->reader, order, &(lease){0}, &why), VIEW_FAILED);
    cr_expect_eq(why.code, FAIL_EMPTY_SELECTION);
    expect_count(self->views.count, 0);
}

Test(cache, following_the_store_gives_the_merge_of_all_fragments)
{
    cached_store *self = cached_store_new(PLENTY);
    random_source source = {15};
    for (random_kind kind = RANDOM_LINE; kind <= RANDOM_CS_PROBE; kind++) {
        const char *build = format("kind%d", (int)kind);
        ph_profile *all = ph_profile_new();
        for (int step = 0; step < 40; step++) {
            char *text = keep_with(random_profile(&source, kind, RANDOM_CONFLICTING), free);
            store_text(self->store, text,
                       (fragment_labels){build, .hour = (int64_t)random_below(&source, 3)});
            cr_assert_eq(ph_profile_add(all, text, strlen(text), NULL, NULL), PH_OK);
            if (random_below(&source, 3) == 0)
                cr_assert_neq(store_fold_step(self->store, &(fold_job){0},
                                              random_below(&source, 2) * PLENTY, &(failure){0}),
                              FOLD_FAILED);
            if (random_below(&source, 2))
                expect_text(text_now(self, ARGS("build", build)), text_of_profile(all));
        }
        ph_profile_free(all);
    }
}

Test(cache, selections_that_cover_the_same_share_a_view_but_not_a_description)
{
    cached_store *self = cached_store_new(PLENTY);
    store_text(self->store, ONCE, (fragment_labels){"0123456789abcdef", "web", .hour = 1});
    const char *const *spellings[] = {NULL,
                                      ARGS("build", "0123456789abcdef"),
                                      ARGS("build", "01234567"),
                                      ARGS("build", "all"),
                                      ARGS("since", "2024-01-01"),
                                      ARGS("workload", "web=1")};
    for (int64_t pushes = 1; pushes <= 2; pushes++) {
        for (size_t i = 0; i < PH_LENGTH(spellings); i++) {
            lease taken = acquire(self, spellings[i]);
            expect_text(text_of_profile(taken.merged->profile), pushes == 1 ? ONCE : TWICE);
            expect_count(taken.plan->extent.fragments, (uint64_t)pushes);
            expect_text(taken.plan->workloads.items[0],
                        i + 1 == PH_LENGTH(spellings) ? "web=1" : "web");
            view_release(&self->views, &taken);
        }
        store_text(self->store, ONCE,
                   (fragment_labels){"0123456789abcdef", "web", .hour = 1 + pushes});
    }
    expect_count(self->views.loads, 1);
    expect_count(self->views.updates, 1);
    expect_text(text_now(self, ARGS("workload", "web=2", "until", "2024-01-01T02:00:00Z")), TWICE);
    expect_count(self->views.loads, 2);
}

Test(cache, a_wider_selection_leaves_the_view_of_a_narrower_alone)
{
    cached_store *self = cached_store_new(PLENTY);
    store_text(self->store, ONCE, (fragment_labels){.build = "a"});
    store_text(self->store, ONCE, (fragment_labels){.build = "b"});
    for (int round = 0; round < 2; round++) {
        expect_text(text_now(self, ARGS("build", "a")), ONCE);
        expect_text(text_now(self, ARGS("build", "all")), TWICE);
    }
    expect_count(self->views.loads, 2);
    expect_count(self->views.plans, 2);
}

/* With the samples that an export leaves out, and whether any count saturates. */
static const char *content_of(const merged *samples)
{
    return format("%s%llu %d", text_of_profile(samples->profile),
                  (unsigned long long)samples->left_out, samples->profile->saturated);
}

static void expect_as_if_loaded_cold(cached_store *self, const char *const *pairs)
{
    cached_store cold = {.store = self->store, .reader = self->reader};
    view_cache_init(&cold.views, PLENTY);
    lease wanted = acquire(&cold, pairs);
    lease followed = acquire(self, pairs);
    expect_text(content_of(followed.merged), content_of(wanted.merged));
    view_release(&self->views, &followed);
    view_release(&cold.views, &wanted);
    view_cache_destroy(&cold.views);
}

Test(cache, weighted_selections_catch_up_to_the_bytes_of_a_cold_load)
{
    const char *const *workloads = ARGS("a", "b", "c", "d");
    const char *const *weights =
        ARGS("workload", "a=0.3", "workload", "b=2.71", "workload", "c=3", "workload", "d");
    cached_store *self = cached_store_new(PLENTY);
    random_source source = {16};
    for (random_kind kind = RANDOM_LINE; kind <= RANDOM_CS_PROBE; kind++) {
        const char *build = format("kind%d", (int)kind);
        const char *const *plain = args_join(weights, ARGS("build", build));
        const char *const *selections[] = {plain, args_join(plain, ARGS("half_life", "3h"))};
        self->views.loads = 0;
        for (size_t step = 0; step < 30; step++) {
            char *text = keep_with(random_profile(&source, kind, RANDOM_CONFLICTING), free);
            store_text(self->store, text,
                       (fragment_labels){
                           build, .workload = workloads[step < 4 ? step : random_below(&source, 4)],
                           .hour = step < 4 || random_below(&source, 2)});
            if (random_below(&source, 3) == 0)
                cr_assert_neq(store_fold_step(self->store, &(fold_job){0}, 0, &(failure){0}),
                              FOLD_FAILED);
            if (step < 3 || random_below(&source, 3) == 0)
                continue;
            /* A reader that stays makes the view move on to a copy. */
            lease staying = acquire(self, selections[0]);
            store_text(self->store, text, (fragment_labels){build, .workload = "a", .hour = 1});
            for (size_t i = 0; i < PH_LENGTH(selections); i++)
                expect_as_if_loaded_cold(self, selections[i]);
            view_release(&self->views, &staying);
        }
        cr_expect_leq(self->views.loads, PH_LENGTH(selections));
    }
}

Test(cache, weighted_counts_saturate_as_in_a_cold_load)
{
    const char *huge = "main:7000000000000000001:0\n 1: 7000000000000000001\n";
    cached_store *self = cached_store_new(PLENTY);
    for (int pushes = 0; pushes < 4; pushes++) {
        store_text(self->store, huge, (fragment_labels){0});
        expect_as_if_loaded_cold(self, ARGS("workload", "default=0.3"));
        expect_as_if_loaded_cold(self, ARGS("workload", "default=1.5"));
        expect_as_if_loaded_cold(self, ARGS("workload", "default=2"));
    }
    expect_count(self->views.loads, 3);
}

typedef struct {
    cached_store *cached;
    const ph_selection *selection;
    job job;
    job_queue *queue;
    uint64_t seq;
    uint64_t answered_seq;
    uint64_t samples;
    uv_sem_t *answered;
} question;

static void ask(job *self, void *db)
{
    question *asked = CONTAINER_OF(self, question, job);
    view_cache *views = &asked->cached->views;
    lease taken;
    view_outcome outcome = view_acquire(
        views, db, (view_order){asked->selection, .seq = asked->seq}, &taken, &(failure){0});
    if (outcome == VIEW_OCCUPIED) {
        view_await(views, taken.view, self, asked->queue);
        return;
    }
    if (outcome == VIEW_LEASED) {
        asked->answered_seq = taken.seq;
        asked->samples = ph_profile_samples(taken.merged->profile);
        view_release(views, &taken);
    }
    uv_sem_post(asked->answered);
}

static void *new_reader(void *written)
{
    return reader_of(written);
}

Test(cache, threads_that_ask_during_pushes_each_see_one_whole_commit, .timeout = 120)
{
    enum { PUSHES = 40, EACH = 8, QUESTIONS = PUSHES * EACH };
    cached_store *self = cached_store_new(PLENTY);
    job_pool pool = {.make_local = new_reader, .closure = self->store};
    uv_sem_t answered;
    cr_assert_eq(uv_sem_init(&answered, 0), 0);
    pool_start(&pool, 4);
    question *questions = keep_new(QUESTIONS * sizeof *questions);
    for (size_t i = 0; i < QUESTIONS; i++) {
        if (i % EACH == 0)
            store_text(self->store, ONCE, (fragment_labels){0});
        questions[i] = (question){self,        selection_with(NULL),       {.run = ask},
                                  &pool.queue, self->store->committed.seq, .answered = &answered};
        queue_push(&pool.queue, &questions[i].job);
    }
    for (size_t i = 0; i < QUESTIONS; i++)
        uv_sem_wait(&answered);
    pool_stop(&pool);
    for (size_t i = 0; i < QUESTIONS; i++) {
        cr_expect_geq(questions[i].answered_seq, questions[i].seq);
        expect_count(questions[i].samples, questions[i].answered_seq);
    }
}

static exported_file *record(const char *options, uint64_t keep)
{
    file_recorder *recorder = recorder_new(keep);
    recorder_take(recorder, "a", 1);
    recorder_take(recorder, "bc", 2);
    exported_file *file = recorder_finish(recorder);
    file->options = strdup(options);
    return file;
}

Test(export_cache, a_file_outlives_the_cache_and_a_large_one_keeps_only_its_hash)
{
    export_cache cache = {0};
    exported_file *small = record("small", 3);
    exported_file *large = record("large", 2);
    export_cache_add(&cache, small);
    export_cache_add(&cache, large);
    expect_count(export_cache_bytes(&cache), 3);
    cr_expect_null(large->content);
    expect_text(large->sha256.text, ph_sha256_of("abc", 3).text);
    exported_file_release(small);
    exported_file_release(large);

    cr_expect_null(export_cache_find(&cache, "other"));
    exported_file *found = export_cache_find(&cache, "small");
    cr_assert_not_null(found);
    export_cache_clear(&cache);
    cr_expect_null(export_cache_find(&cache, "small"));
    expect_same(blob_copy(found->content, found->size), blob_of("abc"));
    exported_file_release(found);
}
