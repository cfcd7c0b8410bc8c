#include "query/leaf_sum.h"

#include <assert.h>

bool ph_leaf_sum_add(ph_profile *scratch, ph_node *sum, const ph_node *context)
{
    sum->head = ph_count_add(sum->head, context->head);
    uint32_t hint = 0;
    PH_EACH_ENTRY (line, context) {
        if (line->kind != PH_LINE)
            continue;
        ph_entry *entry =
            ph_node_upsert(scratch, sum, (ph_entry){.location = line->location}, &hint);
        if (!entry)
            return false;
        entry->count = ph_count_add(entry->count, line->count);
    }
    return sum->count < sum->sorted * 2 || ph_node_settle(scratch, sum) == PH_OK;
}

bool ph_leaf_sum_compute(ph_profile *scratch, ph_node *sum, const ph_profile *profile,
                         uint32_t name)
{
    sum->head = sum->count = sum->sorted = 0;
    for (const ph_node *context = ph_instance_first(profile, name); context;
         context = ph_instance_next(profile, context)) {
        if (!ph_leaf_sum_add(scratch, sum, context))
            return false;
    }
    return ph_node_settle(scratch, sum) == PH_OK;
}

static bool subtract(uint64_t *sum, uint64_t count)
{
    bool is_exact = *sum != UINT64_MAX;
    *sum -= count;
    return is_exact;
}

bool ph_leaf_sum_subtract(ph_node *sum, const ph_node *context)
{
    bool is_exact = subtract(&sum->head, context->head);
    PH_EACH_ENTRY (line, context) {
        if (line->kind != PH_LINE)
            continue;
        uint32_t at = ph_node_lower_bound(sum, ph_entry_key(line));
        assert(at < sum->count && sum->entries[at].location == line->location);
        is_exact &= subtract(&sum->entries[at].count, line->count);
    }
    return is_exact;
}
