/* outline.c: what the sample loader does with inlinees that it does not inline again.
 *
 * Each goes to its function's own record, and takes its own inlinees along. Callers go first, so
 * that those inlinees are hot or cold by their sum over all callers, as in the compiler. */
#include "model/estimate.h"
#include "query/graph.h"
#include "transform/steps.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    ph_rewriter *rewriter;
    uint64_t hot;
    PH_ARRAY(ph_node *) outlined;
    bool *done; /* by name id: its record has had nothing added since */
} outliner;

/* Replaces the cold inlinees at any depth by calls. */
static void cut_cold(outliner *o, ph_node *node)
{
    size_t first = o->outlined.count;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        ph_entry entry = node->entries[i];
        if (entry.kind == PH_INLINEE && entry.inlinee->total < o->hot)
            o->rewriter->failed |= !PH_PUSH(&o->outlined, entry.inlinee);
        else
            node->entries[kept++] = entry;
    }
    node->count = node->sorted = kept;

    ph_uint128 lost = 0;
    uint64_t gained = 0;
    for (size_t i = first; i < o->outlined.count; i++) {
        ph_node *cold = o->outlined.items[i];
        cold->head = ph_head_estimate(o->rewriter->profile, cold, NULL);
        if (cold->total || cold->head)
            ph_rewriter_add_call(o->rewriter, node, cold->site, cold->name, cold->head);
        lost += cold->total;
        gained = ph_count_add(gained, cold->head);
    }
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind != PH_INLINEE)
            continue;
        lost += entry->inlinee->total;
        cut_cold(o, entry->inlinee);
        gained = ph_count_add(gained, entry->inlinee->total);
    }
    ph_uint128 total = (ph_uint128)node->total + gained;
    total = total > lost ? total - lost : 0;
    node->total = total > UINT64_MAX ? UINT64_MAX : (uint64_t)total;
    o->rewriter->failed |= ph_node_settle(o->rewriter->profile, node) != PH_OK;
}

static void give_to_own_record(outliner *o, ph_node *cold)
{
    bool is_copy = cold->attributes & PH_DUPLICATED_INTO_BASE;
    if (is_copy || (!cold->total && !cold->head)) {
        ph_node_discard(cold);
        return;
    }
    uint32_t context = ph_rewriter_context(o->rewriter, PH_NONE, 0, cold->name);
    cold->parent = cold->next_variant = NULL;
    cold->context = context;
    cold->attributes = 0;
    o->done[cold->name] = false;
    o->rewriter->failed =
        o->rewriter->failed || ph_profile_adopt(o->rewriter->profile, cold) != PH_OK;
}

/* Returns whether anything moved. */
static bool outline_function(outliner *o, uint32_t name)
{
    ph_profile *profile = o->rewriter->profile;
    uint32_t context = ph_contexts_find(&profile->contexts, PH_NONE, 0, name);
    ph_node *record = context == PH_NONE ? NULL : profile->contexts.items[context].record;
    o->done[name] = true;
    o->outlined.count = 0;
    ph_rewriter_settle(o->rewriter, record);
    if (record && !o->rewriter->failed)
        cut_cold(o, record);
    for (size_t i = 0; i < o->outlined.count; i++)
        give_to_own_record(o, o->outlined.items[i]);
    return o->outlined.count;
}

void ph_outline_cold(ph_rewriter *rewriter, uint64_t hot)
{
    assert(!(rewriter->source->flags & PH_CONTEXTS));
    const ph_profile *source = rewriter->source;
    for (size_t i = 0; i < source->contexts.count; i++) {
        const ph_node *record = source->contexts.items[i].record;
        if (record)
            ph_rewriter_copy(rewriter, ph_rewriter_function(rewriter, record->name), record);
    }
    ph_graph graph;
    ph_id_list order = {0};
    outliner o = {rewriter, hot, .done = calloc(source->names.count, sizeof *o.done)};
    rewriter->failed |=
        !ph_graph_build(source, 0, &graph) || !ph_graph_top_down(&graph, &order) || !o.done;
    /* Through a cycle, a record can gain inlinees after its turn. */
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < order.count && !rewriter->failed; i++) {
            uint32_t name = graph.names.items[order.items[i]];
            moved |= !o.done[name] && outline_function(&o, name);
        }
    }
    ph_graph_clear(&graph);
    free(order.items);
    free((void *)o.outlined.items);
    free(o.done);
}
