/* summary.c: LLVM's profile summary, from which the hot and cold thresholds come. */
#include "base/error.h"
#include "query/histogram.h"
#include "query/leaf_sum.h"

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

static bool tally_by_leaf(tally *t, const ph_profile *profile)
{
    ph_profile *scratch = ph_profile_new();
    ph_node sum = {0};
    bool summed = scratch != NULL;
    for (uint32_t name = 0; name < profile->names.count && summed; name++) {
        if (!ph_instance_first(profile, name))
            continue;
        summed = ph_leaf_sum_compute(scratch, &sum, profile, name);
        tally_function(t, &sum);
    }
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
