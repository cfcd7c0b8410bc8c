/* count_index_test.c: an index of counts that runs out of memory says so, and leaks nothing. */
#include "allocation/faults.h"
#include "base/error.h"
#include "query/count_index.h"
#include "support/bodies.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <stdlib.h>

typedef struct {
    const ph_profile *first;
    const ph_profile *added;
    ph_profile *profile;
    ph_count_index *index;
    ph_call_list calls;
    ph_hot_list hot;
} job;

static void set_up(void *closure)
{
    job *j = closure;
    j->profile = ph_profile_copy(j->first);
}

static ph_status merge_and_ask(void *closure, ph_error *err)
{
    job *j = closure;
    j->index = ph_count_index_new(j->profile);
    if (!j->index)
        return ph_fail_memory(err);
    ph_count_index_watch(j->index, j->profile);
    ph_status status = ph_profile_merge(j->profile, j->added, err);
    if (status != PH_OK)
        return status;
    if (!ph_count_index_update(j->index, j->profile)) {
        ph_count_index_free(j->index);
        j->index = ph_count_index_new(j->profile);
    }
    if (!j->index)
        return ph_fail_memory(err);
    status = ph_candidates_rank_indexed(j->profile, j->index, NULL, 2, &j->calls, err);
    return status == PH_OK ? ph_hot_list_compute_indexed(j->profile, j->index, 1, 2, &j->hot, err)
                           : status;
}

static uint64_t finish(void *closure, ph_status status)
{
    job *j = closure;
    uint64_t hash = 0;
    if (status == PH_OK) {
        ph_summary summary = ph_count_index_summary(j->index);
        const uint64_t sums[] = {summary.functions,     summary.counts, summary.total_count,
                                 summary.hot_threshold, j->hot.matched, j->hot.total_samples};
        add_to_hash(&hash, sums, sizeof sums);
        for (size_t i = 0; i < j->calls.count; i++)
            add_to_hash(&hash, &j->calls.items[i].count, sizeof(uint64_t));
    }
    ph_call_list_free(&j->calls);
    ph_hot_list_free(&j->hot);
    ph_count_index_free(j->index);
    ph_profile_free(j->profile);
    j->index = NULL;
    return hash;
}

static const ph_profile *random_fragment(random_source *source, random_kind kind)
{
    return body_parse(blob_of(keep_with(random_profile(source, kind, RANDOM_CONFLICTING), free)));
}

Test(count_index, fails_cleanly_at_each_allocation)
{
    random_source source = {19};
    for (random_kind kind = RANDOM_LINE; kind <= RANDOM_CS_PROBE; kind++) {
        job j = {.first = random_fragment(&source, kind)};
        j.added = random_fragment(&source, kind);
        cr_expect_gt(fail_each_allocation(&(operation){"index", &j, set_up, merge_and_ask, finish}),
                     0);
    }
}
