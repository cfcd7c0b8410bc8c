#include "model/draft.h"

#include <assert.h>
#include <stdlib.h>

bool ph_entry_stack_grow(ph_entry_stack *stack, ph_arena *limited)
{
    size_t grown = 2 * stack->capacity * sizeof(ph_entry);
    limited->hit_limit |= limited->limit && limited->bytes + grown > limited->limit;
    return !limited->hit_limit && PH_RESERVE(stack, stack->count + 1);
}

/* Returns true only if the entries from `first` on are distinct. */
PH_INLINE bool sort_from(ph_entry_stack *stack, size_t first)
{
    for (size_t i = first + 1; i < stack->count; i++) {
        if (ph_entry_key(&stack->items[i - 1]) >= ph_entry_key(&stack->items[i]))
            return ph_entries_sort(stack->items + first, i - first, stack->count - first);
    }
    return true;
}

ph_status ph_draft_end(ph_draft *draft, ph_draft_mark mark, ph_profile *profile, ph_node *node)
{
    assert(!node->capacity);
    ph_entry_stack *counts = &draft->counts;
    ph_entry_stack *inlinees = &draft->inlinees;
    size_t total = counts->count - mark.counts + inlinees->count - mark.inlinees;
    if (!total)
        return PH_OK;
    ph_entry *out =
        total <= UINT32_MAX / 2 ? ph_arena_alloc(&profile->arena, total * sizeof *out) : NULL;
    if (!out)
        return PH_ENOMEM;
    node->entries = out;
    node->count = node->capacity = (uint32_t)total;
    bool distinct = sort_from(counts, mark.counts);
    distinct &= sort_from(inlinees, mark.inlinees);

    size_t at = mark.counts;
    for (size_t i = mark.inlinees; i < inlinees->count; i++) {
        while (at < counts->count && counts->items[at].location <= inlinees->items[i].location)
            *out++ = counts->items[at++];
        *out++ = inlinees->items[i];
    }
    while (at < counts->count)
        *out++ = counts->items[at++];
    counts->count = mark.counts;
    inlinees->count = mark.inlinees;
    node->sorted = distinct ? node->count : 0;
    return distinct ? PH_OK : ph_node_settle(profile, node);
}

void ph_draft_clear(ph_draft *draft)
{
    free(draft->counts.items);
    free(draft->inlinees.items);
}
