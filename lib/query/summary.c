/* summary.c: LLVM's profile summary, from which the hot and cold thresholds come. */
#include "base/error.h"
#include "base/radix_sort.h"
#include "query/histogram.h"
#include "query/leaf_sum.h"

#include <stdlib.h>

typedef struct {
    ph_histogram lines;
    uint64_t functions;
    uint64_t max_head;
} tally;

static void tally_function(tally *t, const ph_node *node)
{
    t->functions++;
    t->max_head = ph_count_max(t->max_head, node->head);
    ph_histogram_add(&t->lines, node);
}

/* Sorted first, because the lists of instances cannot be prefetched. */
static bool tally_by_leaf(tally *t, const ph_profile *profile)
{
    const ph_context *contexts = profile->contexts.items;
    ph_profile *scratch = ph_profile_new();
    ph_keyed_ids leaves = {0};
    bool summed = scratch != NULL;
    for (uint32_t id = 0; id < profile->contexts.count && summed; id++)
        summed = !contexts[id].record || PH_PUSH(&leaves, (ph_keyed_id){contexts[id].name, id});
    summed = summed && ph_radix_sort(leaves.items, leaves.count);
    ph_node sum = {0};
    for (size_t i = 0; i < leaves.count && summed; i++) {
        const ph_keyed_id *at = &leaves.items[i];
        if (i + 2 * PH_PREFETCH_LEAD < leaves.count) {
            __builtin_prefetch(&contexts[at[2 * PH_PREFETCH_LEAD].id].record);
            ph_node_prefetch(contexts[at[PH_PREFETCH_LEAD].id].record,
                             contexts[at[PH_PREFETCH_LEAD / 2].id].record);
        }
        summed = ph_leaf_sum_add(scratch, &sum, contexts[at->id].record);
        if (summed && (i + 1 == leaves.count || at[1].key != at->key)) {
            summed = ph_node_settle(scratch, &sum) == PH_OK;
            tally_function(t, &sum);
            sum.head = sum.count = sum.sorted = 0;
        }
    }
    free(leaves.items);
    ph_profile_free(scratch);
    return summed;
}

static bool tally_all(tally *t, const ph_profile *profile)
{
    if (profile->flags & PH_CONTEXTS)
        return tally_by_leaf(t, profile);
    for (size_t i = 0; i < profile->contexts.count; i++) {
        const ph_node *record = ph_profile_record_in_turn(profile, i);
        if (record)
            tally_function(t, record);
    }
    return true;
}

ph_status ph_summary_compute(const ph_profile *profile, ph_summary *out, ph_error *err)
{
    tally t = {0};
    bool counted = ph_histogram_start(&t.lines, profile) && tally_all(&t, profile) &&
                   ph_histogram_settle(&t.lines);
    *out = counted ? ph_histogram_summary(&t.lines) : (ph_summary){0};
    out->functions = t.functions;
    out->max_function_count = t.max_head;
    ph_histogram_clear(&t.lines);
    return counted ? PH_OK : ph_fail_memory(err);
}
