#include "transform/preinline.h"

#include "model/estimate.h"
#include "query/graph.h"
#include "transform/trie.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    ph_trie_node *node;
    uint64_t count;
    uint64_t size;
    uint64_t guid;
} candidate;

typedef struct {
    ph_trie trie;
    const ph_transform_options *options;
    uint64_t cold;
    uint64_t hottest; /* counts from here up are all as hot */
    PH_ARRAY(candidate) heap;
    ph_decision_log *log;
} preinliner;

static bool comes_after(const candidate *a, const candidate *b)
{
    if (!a->size != !b->size)
        return !b->size;
    if (a->count != b->count)
        return a->count < b->count;
    return a->size != b->size ? a->size > b->size : a->guid < b->guid;
}

static void sift_up(candidate *heap, size_t at, candidate rising)
{
    for (; at > 0 && comes_after(&heap[(at - 1) / 2], &rising); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = rising;
}

/* The gap sinks to a leaf before the last item fills it, as in the C++ library. Where the budget
 * ends among equal candidates, the choice is then LLVM's. */
static candidate pop(preinliner *p)
{
    candidate *heap = p->heap.items;
    candidate best = heap[0];
    size_t count = --p->heap.count;
    size_t gap = 0;
    for (size_t child; (child = 2 * gap + 1) < count; gap = child) {
        child += child + 1 < count && !comes_after(&heap[child + 1], &heap[child]);
        heap[gap] = heap[child];
    }
    sift_up(heap, gap, heap[count]);
    return best;
}

static void offer_callees(preinliner *p, ph_trie_node *caller)
{
    const ph_profile *source = p->trie.rewriter->source;
    const ph_node *calls = ph_trie_counts(&p->trie, caller->samples);
    for (ph_trie_node *callee = ph_trie_children(&p->trie, caller); callee;
         callee = callee->next_sibling) {
        if (!callee->samples)
            continue;
        const ph_node *body = ph_trie_counts(&p->trie, callee->samples);
        candidate next = {callee, ph_context_call_count(source, calls, callee->site, body),
                          ph_node_count_kind(body, PH_LINE),
                          source->names.items[callee->name].guid};
        if (PH_PUSH(&p->heap, next))
            sift_up(p->heap.items, p->heap.count - 1, next);
        else
            p->trie.rewriter->failed = true;
    }
}

static uint64_t threshold_for(const preinliner *p, const candidate *call)
{
    enum { FAVOUR_FOR_INLINED_BEFORE = 100 };
    if (call->count <= p->cold)
        return 0;
    double span = (double)p->hottest - (double)p->cold;
    double above = (double)call->count - (double)p->cold;
    double hotness = above < span ? above / span : 1;
    uint64_t threshold = (uint64_t)((double)p->options->size_threshold * hotness * 100 + 1);
    return call->node->samples->attributes & PH_WAS_INLINED ? threshold * FAVOUR_FOR_INLINED_BEFORE
                                                            : threshold;
}

static void put_frames(ph_buffer *out, const ph_trie *trie, const ph_trie_node *node)
{
    if (node->parent != &trie->root) {
        put_frames(out, trie, node->parent);
        ph_put_string(out, ":");
        ph_put_location(out, node->site);
        ph_put_string(out, " @ ");
    }
    ph_put_name(out, &trie->rewriter->source->names.items[node->name]);
}

static void log_decision(preinliner *p, const ph_trie_node *callee, ph_preinline_decision decision)
{
    ph_decision_log *log = p->log;
    log->decisions++;
    log->inlined += decision.inlined;
    if (log->top && log->listed.count == log->top)
        return;
    ph_buffer caller = {0};
    ph_put_string(&caller, "[");
    put_frames(&caller, &p->trie, callee->parent);
    ph_put_string(&caller, "]");
    decision.caller = ph_buffer_take_string(&caller);
    decision.callee = ph_name_text(&p->trie.rewriter->source->names.items[callee->name]);
    decision.offset = ph_location_offset(callee->site);
    decision.discriminator = ph_location_discriminator(callee->site);
    if (!decision.caller || !decision.callee || !PH_PUSH(&log->listed, decision)) {
        free(decision.caller);
        free(decision.callee);
        p->trie.rewriter->failed = true;
    }
}

static void inline_into(preinliner *p, ph_trie_node *function)
{
    const ph_transform_options *options = p->options;
    bool logging = p->log && (p->log->function == PH_NONE || p->log->function == function->name);
    uint64_t size = ph_node_count_kind(ph_trie_counts(&p->trie, function->samples), PH_LINE);
    uint64_t budget = size * options->growth;
    budget = ph_count_max(budget < options->max_budget ? budget : options->max_budget,
                          options->min_budget);
    p->heap.count = 0;
    offer_callees(p, function);
    while (p->heap.count && (size < budget || logging)) {
        candidate call = pop(p);
        uint64_t threshold = threshold_for(p, &call);
        ph_preinline_reason reason = size >= budget          ? PH_PREINLINE_NO_BUDGET
                                     : call.size < threshold ? PH_PREINLINE_BELOW_THRESHOLD
                                     : call.count <= p->cold ? PH_PREINLINE_COLD
                                                             : PH_PREINLINE_TOO_LARGE;
        bool inlined = reason == PH_PREINLINE_BELOW_THRESHOLD;
        if (logging)
            log_decision(p, call.node,
                         (ph_preinline_decision){.callee_guid = call.guid,
                                                 .count = call.count,
                                                 .size = call.size,
                                                 .threshold = threshold,
                                                 .budget_left = ph_count_less(budget, size),
                                                 .inlined = inlined,
                                                 .reason = reason});
        if (inlined) {
            call.node->samples->inlined = true;
            call.node->samples->attributes |= PH_SHOULD_INLINE;
            size += call.size;
            offer_callees(p, call.node);
        }
    }
}

void ph_preinline(ph_rewriter *rewriter, const ph_transform_options *options,
                  const ph_summary *summary, ph_decision_log *log)
{
    assert(rewriter->source->flags & PH_CONTEXTS);
    enum { TOP_TENTH = 1 };
    preinliner p = {.options = options,
                    .cold = summary->cold_threshold,
                    .hottest = summary->cutoffs[TOP_TENTH].min_count,
                    .log = log};
    ph_graph graph;
    ph_id_list order = {0};
    rewriter->failed |=
        !ph_graph_build(rewriter->source, p.cold ? ph_count_add(p.cold, 1) : 0, &graph) ||
        !ph_graph_top_down(&graph, &order);
    ph_trie_build(&p.trie, rewriter);
    for (size_t i = 0; i < order.count && !rewriter->failed; i++) {
        ph_trie_node *function = ph_trie_promote(&p.trie, graph.names.items[order.items[i]]);
        if (function)
            inline_into(&p, function);
    }
    if (!log)
        ph_trie_copy_out(&p.trie);
    ph_trie_clear(&p.trie);
    ph_graph_clear(&graph);
    free(order.items);
    free(p.heap.items);
}
