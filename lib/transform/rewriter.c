#include "transform/rewriter.h"

#include <assert.h>

ph_rewriter ph_rewriter_start(const ph_profile *source, unsigned flags)
{
    ph_profile *profile = ph_profile_new();
    bool started = profile && ph_names_import(&profile->names, &source->names, NULL) &&
                   ph_names_import(&profile->symbols, &source->symbols, NULL);
    assert(!started || profile->names.count == source->names.count);
    if (started)
        profile->flags = flags;
    return (ph_rewriter){.source = source, .profile = profile, .failed = !started};
}

ph_status ph_rewriter_finish(ph_rewriter *rewriter, ph_transformed *result, ph_error *err)
{
    assert(rewriter->source == result->profile);
    for (size_t i = 0; !rewriter->failed && i < rewriter->profile->contexts.count; i++)
        ph_rewriter_settle(rewriter, rewriter->profile->contexts.items[i].record);
    if (rewriter->failed || rewriter->has_distant_call) {
        ph_profile_free(rewriter->profile);
        return rewriter->failed ? ph_fail_memory(err)
                                : ph_fail(err, PH_EUNSUPPORTED,
                                          "a call at an offset over %d cannot become a body line",
                                          PH_MAX_LINE_OFFSET);
    }
    uint64_t left_out = ph_count_add(rewriter->left_out, ph_profile_left_out(rewriter->profile));
    result->report.left_out_samples = ph_count_add(result->report.left_out_samples, left_out);
    ph_profile_free(result->owned);
    result->profile = result->owned = rewriter->profile;
    return PH_OK;
}

uint32_t ph_rewriter_context(ph_rewriter *rewriter, uint32_t parent, ph_location site,
                             uint32_t name)
{
    uint32_t context = rewriter->failed
                           ? PH_NONE
                           : ph_contexts_intern(&rewriter->profile->contexts, parent, site, name);
    rewriter->failed = context == PH_NONE;
    return context;
}

static ph_node *checked(ph_rewriter *rewriter, ph_node *node)
{
    rewriter->failed |= !node;
    return node;
}

ph_node *ph_rewriter_record(ph_rewriter *rewriter, uint32_t context)
{
    if (rewriter->failed)
        return NULL;
    ph_node *record = rewriter->profile->contexts.items[context].record;
    return record ? record : checked(rewriter, ph_record_variant(rewriter->profile, context, 0));
}

ph_node *ph_rewriter_function(ph_rewriter *rewriter, uint32_t name)
{
    return ph_rewriter_record(rewriter, ph_rewriter_context(rewriter, PH_NONE, 0, name));
}

ph_node *ph_rewriter_inlinee(ph_rewriter *rewriter, ph_node *parent, ph_location site,
                             uint32_t name)
{
    ph_node *node =
        parent ? checked(rewriter, ph_node_new_inlinee(rewriter->profile, parent, site, name))
               : NULL;
    ph_entry entry = {.location = site, .name = name, .kind = PH_INLINEE, .inlinee = node};
    return node ? checked(rewriter, ph_node_append(rewriter->profile, parent, entry) ? node : NULL)
                : NULL;
}

/* Settling a large node after each small addition would be quadratic. */
static void settle_sometimes(ph_rewriter *rewriter, ph_node *node)
{
    enum { SMALL = 256 };
    if (node->count < SMALL || node->count >= 2 * (size_t)node->sorted)
        rewriter->failed |= ph_node_settle(rewriter->profile, node) != PH_OK;
}

static void add_count(ph_rewriter *rewriter, ph_node *into, ph_entry entry, uint32_t *hint)
{
    uint64_t count = entry.count;
    entry.count = 0;
    ph_entry *sum = ph_node_upsert(rewriter->profile, into, entry, hint);
    if (sum)
        ph_profile_accumulate(rewriter->profile, &sum->count, count);
    rewriter->failed |= !sum;
}

void ph_rewriter_add_body(ph_rewriter *rewriter, ph_node *into, const ph_node *from)
{
    if (!into)
        return;
    rewriter->failed |= !ph_node_reserve(rewriter->profile, into, from->count);
    uint32_t hint = 0;
    PH_EACH_ENTRY (entry, from) {
        if (entry->kind != PH_INLINEE)
            add_count(rewriter, into, *entry, &hint);
    }
    settle_sometimes(rewriter, into);
}

void ph_rewriter_add(ph_rewriter *rewriter, ph_node *into, const ph_node *from)
{
    if (!into || !from)
        return;
    if (into->checksum && into->checksum != from->checksum) {
        rewriter->left_out = ph_count_add(rewriter->left_out, from->total);
        return;
    }
    into->checksum = from->checksum;
    ph_profile_accumulate(rewriter->profile, &into->total, from->total);
    ph_profile_accumulate(rewriter->profile, &into->head, from->head);
    ph_rewriter_add_body(rewriter, into, from);
    PH_EACH_ENTRY (entry, from) {
        if (entry->kind != PH_INLINEE)
            continue;
        const ph_entry *known = ph_node_find(into, entry->location, PH_INLINEE, entry->name);
        if (known)
            ph_rewriter_add(rewriter, known->inlinee, entry->inlinee);
        else
            ph_rewriter_copy(rewriter,
                             ph_rewriter_inlinee(rewriter, into, entry->location, entry->name),
                             entry->inlinee);
    }
    settle_sometimes(rewriter, into);
}

void ph_rewriter_copy(ph_rewriter *rewriter, ph_node *into, const ph_node *from)
{
    if (into)
        into->attributes = from->attributes;
    ph_rewriter_add(rewriter, into, from);
}

void ph_rewriter_add_call(ph_rewriter *rewriter, ph_node *caller, ph_location site, uint32_t callee,
                          uint64_t count)
{
    rewriter->has_distant_call |= ph_location_offset(site) > PH_MAX_LINE_OFFSET;
    if (!caller)
        return;
    uint32_t hint = 0;
    add_count(rewriter, caller, (ph_entry){.location = site, .kind = PH_LINE, .count = count},
              &hint);
    add_count(rewriter, caller,
              (ph_entry){.location = site, .name = callee, .kind = PH_TARGET, .count = count},
              &hint);
}

void ph_rewriter_settle(ph_rewriter *rewriter, ph_node *node)
{
    if (!node)
        return;
    rewriter->failed |= ph_node_settle(rewriter->profile, node) != PH_OK;
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_INLINEE)
            ph_rewriter_settle(rewriter, entry->inlinee);
    }
}
