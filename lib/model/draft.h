/* draft.h: the entries of the nodes that a reader has begun and not ended.
 *
 * Nodes nest, so their entries lie on stacks, which stay in the processor's cache. A node that ends
 * gets a sorted array of exactly its size. Files list a node's inlinees after its counts, and each
 * of the two nearly in order, so there is a stack for each. A zeroed draft is empty. */
#ifndef PH_MODEL_DRAFT_H
#define PH_MODEL_DRAFT_H

#include "model/profile.h"

typedef PH_ARRAY(ph_entry) ph_entry_stack;

typedef struct {
    ph_entry_stack counts;
    ph_entry_stack inlinees;
} ph_draft;

/* Where a node's entries start. */
typedef struct {
    size_t counts;
    size_t inlinees;
} ph_draft_mark;

static inline ph_draft_mark ph_draft_begin(const ph_draft *draft)
{
    return (ph_draft_mark){draft->counts.count, draft->inlinees.count};
}

bool ph_entry_stack_grow(ph_entry_stack *stack, ph_arena *limited);

/* False when out of memory, or past the limit of the profile's arena. */
PH_INLINE bool ph_draft_add(ph_draft *draft, ph_profile *profile, ph_entry entry)
{
    ph_entry_stack *stack = entry.kind == PH_INLINEE ? &draft->inlinees : &draft->counts;
    if (stack->count == stack->capacity && !ph_entry_stack_grow(stack, &profile->arena))
        return false;
    ph_entry_store(&stack->items[stack->count++], entry);
    return true;
}

/* Moves the entries since the mark to a node that has none, and settles it. Fails as
 * ph_node_settle() does. */
ph_status ph_draft_end(ph_draft *draft, ph_draft_mark mark, ph_profile *profile, ph_node *node);

void ph_draft_clear(ph_draft *draft);

#endif
