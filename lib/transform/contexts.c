/* contexts.c: the steps that keep a profile's contexts: adding calls, and cold contexts. */
#include "model/estimate.h"
#include "transform/steps.h"

#include <assert.h>
#include <stdlib.h>

/* Gives the rewriter the source's contexts, under the same ids. */
static void copy_contexts(ph_rewriter *rewriter)
{
    const ph_contexts *contexts = &rewriter->source->contexts;
    for (size_t i = 0; i < contexts->count; i++)
        ph_rewriter_context(rewriter, contexts->items[i].parent, contexts->items[i].site,
                            contexts->items[i].name);
}

static bool has_call_target(const ph_profile *profile, const ph_context *callee)
{
    const ph_node *caller = profile->contexts.items[callee->parent].record;
    return caller && ph_node_find(caller, callee->site, PH_TARGET, callee->name);
}

static void add_call(ph_rewriter *rewriter, const ph_context *callee, uint64_t count)
{
    ph_node *caller = ph_rewriter_record(rewriter, callee->parent);
    ph_rewriter_add_call(rewriter, caller, callee->site, callee->name, count);
    if (caller)
        ph_profile_accumulate(rewriter->profile, &caller->total, count);
}

static void infer_call(ph_rewriter *rewriter, const ph_context *callee)
{
    /* llvm-profgen has done this to what it wrote, and doing it twice would double the call. */
    if (callee->record->head || has_call_target(rewriter->source, callee))
        return;
    uint64_t count = ph_head_estimate(rewriter->profile, callee->record, NULL);
    if (!count && !ph_node_count_kind(callee->record, PH_LINE))
        count = 1;
    add_call(rewriter, callee, count);
}

void ph_infer_callers(ph_rewriter *rewriter)
{
    assert(rewriter->source->flags & PH_CONTEXTS);
    copy_contexts(rewriter);
    /* Callees have the higher ids, so each context has all its calls when its turn comes. */
    for (uint32_t i = (uint32_t)rewriter->source->contexts.count; i-- > 0 && !rewriter->failed;) {
        const ph_context *context = &rewriter->profile->contexts.items[i];
        const ph_node *sampled = rewriter->source->contexts.items[i].record;
        if (sampled)
            ph_rewriter_copy(rewriter, ph_rewriter_record(rewriter, i), sampled);
        ph_rewriter_settle(rewriter, context->record);
        if (context->record && context->parent != PH_NONE)
            infer_call(rewriter, context);
    }
}

/* In a profile of stacks, a context's head count is all that tells of its call. */
void ph_keep_calls(ph_rewriter *rewriter)
{
    assert(rewriter->source->flags & PH_CONTEXTS);
    const ph_contexts *contexts = &rewriter->source->contexts;
    copy_contexts(rewriter);
    /* Callers have the lower ids, so each is copied before it gets calls. */
    for (uint32_t i = 0; i < contexts->count && !rewriter->failed; i++) {
        const ph_context *context = &contexts->items[i];
        if (!context->record)
            continue;
        ph_rewriter_copy(rewriter, ph_rewriter_record(rewriter, i), context->record);
        if (context->parent != PH_NONE && context->record->head &&
            !has_call_target(rewriter->source, context))
            add_call(rewriter, context, context->record->head);
    }
}

/* The rewriter's context for the last `frames` frames of one of the source's. */
static uint32_t shortened(ph_rewriter *rewriter, uint32_t context, uint64_t frames)
{
    const ph_context *last = &rewriter->source->contexts.items[context];
    if (frames <= 1 || last->parent == PH_NONE)
        return ph_rewriter_context(rewriter, PH_NONE, 0, last->name);
    return ph_rewriter_context(rewriter, shortened(rewriter, last->parent, frames - 1), last->site,
                               last->name);
}

typedef struct {
    uint64_t threshold;
    bool *exempt; /* by context id; or NULL */
} cold_test;

/* What the pre-inliner has just inlined is part of its caller, and so both stay. */
static bool *involved_in_inlining(const ph_contexts *contexts)
{
    bool *involved = calloc(contexts->count + 1, sizeof *involved);
    for (size_t i = 0; involved && i < contexts->count; i++) {
        if (contexts->items[i].record && contexts->items[i].parent != PH_NONE)
            involved[i] = involved[contexts->items[i].parent] = true;
    }
    return involved;
}

/* After the pre-inliner only bases are merged, and so no context is new. */
static bool is_cold(const ph_contexts *contexts, uint32_t id, cold_test cold)
{
    const ph_node *record = contexts->items[id].record;
    return record && record->total < cold.threshold && !(cold.exempt && cold.exempt[id]);
}

/* The variant of a record with this checksum. The one with the most samples will be in use. */
static void add_variant(ph_rewriter *rewriter, uint32_t context, const ph_node *from, bool whole)
{
    ph_node *into =
        rewriter->failed ? NULL : ph_record_variant(rewriter->profile, context, from->checksum);
    rewriter->failed |= !into;
    (whole ? ph_rewriter_copy : ph_rewriter_add)(rewriter, into, from);
    if (into)
        ph_variants_put_largest_first(&rewriter->profile->contexts.items[context].record);
}

void ph_reduce_cold_contexts(ph_rewriter *rewriter, const ph_transform_options *options,
                             uint64_t threshold)
{
    assert(rewriter->source->flags & PH_CONTEXTS);
    const ph_contexts *contexts = &rewriter->source->contexts;
    cold_test cold = {threshold, options->preinline ? involved_in_inlining(contexts) : NULL};
    rewriter->failed |= options->preinline && !cold.exempt;
    copy_contexts(rewriter);
    for (uint32_t i = 0; i < contexts->count; i++) {
        const ph_node *record = contexts->items[i].record;
        if (record && !is_cold(contexts, i, cold))
            add_variant(rewriter, i, record, true);
        else if (record && options->merge_cold)
            add_variant(rewriter, shortened(rewriter, i, options->cold_frames), record, false);
    }
    for (uint32_t i = 0;
         options->trim_cold && !rewriter->failed && i < rewriter->profile->contexts.count; i++) {
        if (is_cold(&rewriter->profile->contexts, i, cold))
            ph_profile_hide_record(rewriter->profile, i);
    }
    free(cold.exempt);
}
