#include "model/estimate.h"

static ph_basis estimate_at_first_location(const ph_profile *profile, const ph_node *node,
                                           uint64_t *count)
{
    ph_basis basis = PH_BASIS_NONE;
    ph_location first = 0;
    *count = 0;
    PH_EACH_ENTRY (entry, node) {
        if (basis != PH_BASIS_NONE && entry->location != first)
            break;
        first = entry->location;
        if (entry->kind == PH_LINE) {
            basis = PH_BASIS_BODY;
            *count = entry->count;
        } else if (entry->kind == PH_INLINEE) {
            /* Inlinees replace a line at the same location; several are a promoted call. */
            uint64_t others = basis == PH_BASIS_INLINEES ? *count : 0;
            basis = PH_BASIS_INLINEES;
            *count = ph_count_add(others, ph_head_estimate(profile, entry->inlinee, NULL));
        }
    }
    return basis;
}

uint64_t ph_head_estimate(const ph_profile *profile, const ph_node *node, ph_basis *basis)
{
    uint64_t count = node->head;
    ph_basis source = PH_BASIS_HEAD;
    if (!(profile->flags & PH_CONTEXTS) || count == 0)
        source = estimate_at_first_location(profile, node, &count);
    if (count == 0) {
        count = node->total > 0;
        source = count ? PH_BASIS_FLOOR : PH_BASIS_NONE;
    }
    if (basis)
        *basis = source;
    return count;
}

uint64_t ph_context_call_count(const ph_profile *profile, const ph_node *caller, ph_location site,
                               const ph_node *callee)
{
    const ph_entry *target = ph_node_find(caller, site, PH_TARGET, callee->name);
    return ph_count_max(target ? target->count : 0, ph_head_estimate(profile, callee, NULL));
}

uint64_t ph_max_count_inside(const ph_node *node)
{
    uint64_t max = 0;
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_LINE)
            max = ph_count_max(max, entry->count);
        else if (entry->kind == PH_INLINEE)
            max = ph_count_max(max, ph_max_count_inside(entry->inlinee));
    }
    return max;
}
