#include "transform/draft.h"

ph_draft ph_draft_start(const ph_profile *source, unsigned flags)
{
    ph_profile *profile = ph_profile_new();
    bool started = profile && ph_names_import(&profile->names, &source->names, NULL) &&
                   ph_names_import(&profile->symbols, &source->symbols, NULL);
    if (started)
        profile->flags = flags;
    return (ph_draft){.source = source, .profile = profile, .failed = !started};
}

ph_status ph_draft_finish(ph_draft *draft, ph_profile **profile, uint64_t *left_out, ph_error *err)
{
    for (size_t i = 0; !draft->failed && i < draft->profile->contexts.count; i++)
        ph_draft_settle(draft, draft->profile->contexts.items[i].record);
    if (draft->failed || draft->has_distant_call) {
        ph_profile_free(draft->profile);
        return draft->failed ? ph_fail_memory(err)
                             : ph_fail(err, PH_EUNSUPPORTED,
                                       "a call at an offset over %d cannot become a body line",
                                       PH_MAX_LINE_OFFSET);
    }
    *left_out =
        ph_count_add(*left_out, ph_count_add(draft->left_out, ph_profile_left_out(draft->profile)));
    ph_profile_free(*profile);
    *profile = draft->profile;
    return PH_OK;
}

uint32_t ph_draft_context(ph_draft *draft, uint32_t parent, ph_location site, uint32_t name)
{
    uint32_t context =
        draft->failed ? PH_NONE : ph_contexts_intern(&draft->profile->contexts, parent, site, name);
    draft->failed = context == PH_NONE;
    return context;
}

static ph_node *checked(ph_draft *draft, ph_node *node)
{
    draft->failed |= !node;
    return node;
}

ph_node *ph_draft_record(ph_draft *draft, uint32_t context)
{
    if (draft->failed)
        return NULL;
    ph_node *record = draft->profile->contexts.items[context].record;
    return record ? record : checked(draft, ph_record_variant(draft->profile, context, 0));
}

ph_node *ph_draft_function(ph_draft *draft, uint32_t name)
{
    return ph_draft_record(draft, ph_draft_context(draft, PH_NONE, 0, name));
}

ph_node *ph_draft_inlinee(ph_draft *draft, ph_node *parent, ph_location site, uint32_t name)
{
    ph_node *node =
        parent ? checked(draft, ph_node_new_inlinee(draft->profile, parent, site, name)) : NULL;
    ph_entry entry = {.location = site, .name = name, .kind = PH_INLINEE, .inlinee = node};
    return node ? checked(draft, ph_node_append(draft->profile, parent, entry) ? node : NULL)
                : NULL;
}

/* Settling a large node after each small addition would be quadratic. */
static void tidy(ph_draft *draft, ph_node *node)
{
    enum { SMALL = 256 };
    if (node->count < SMALL || node->count >= 2 * (size_t)node->sorted)
        draft->failed |= ph_node_settle(draft->profile, node) != PH_OK;
}

static void add_count(ph_draft *draft, ph_node *into, ph_entry entry, uint32_t *hint)
{
    uint64_t count = entry.count;
    entry.count = 0;
    ph_entry *sum = ph_node_upsert(draft->profile, into, entry, hint);
    if (sum)
        ph_profile_accumulate(draft->profile, &sum->count, count);
    draft->failed |= !sum;
}

void ph_draft_add_body(ph_draft *draft, ph_node *into, const ph_node *from)
{
    if (!into)
        return;
    draft->failed |= !ph_node_reserve(draft->profile, into, from->count);
    uint32_t hint = 0;
    PH_EACH_ENTRY (entry, from) {
        if (entry->kind != PH_INLINEE)
            add_count(draft, into, *entry, &hint);
    }
    tidy(draft, into);
}

void ph_draft_add(ph_draft *draft, ph_node *into, const ph_node *from)
{
    if (!into || !from)
        return;
    if (into->checksum && into->checksum != from->checksum) {
        draft->left_out = ph_count_add(draft->left_out, from->total);
        return;
    }
    into->checksum = from->checksum;
    ph_profile_accumulate(draft->profile, &into->total, from->total);
    ph_profile_accumulate(draft->profile, &into->head, from->head);
    ph_draft_add_body(draft, into, from);
    PH_EACH_ENTRY (entry, from) {
        if (entry->kind != PH_INLINEE)
            continue;
        const ph_entry *known = ph_node_find(into, entry->location, PH_INLINEE, entry->name);
        if (known)
            ph_draft_add(draft, known->inlinee, entry->inlinee);
        else
            ph_draft_copy(draft, ph_draft_inlinee(draft, into, entry->location, entry->name),
                          entry->inlinee);
    }
    tidy(draft, into);
}

void ph_draft_copy(ph_draft *draft, ph_node *into, const ph_node *from)
{
    if (into)
        into->attributes = from->attributes;
    ph_draft_add(draft, into, from);
}

void ph_draft_add_call(ph_draft *draft, ph_node *caller, ph_location site, uint32_t callee,
                       uint64_t count)
{
    draft->has_distant_call |= ph_location_offset(site) > PH_MAX_LINE_OFFSET;
    if (!caller)
        return;
    uint32_t hint = 0;
    add_count(draft, caller, (ph_entry){.location = site, .kind = PH_LINE, .count = count}, &hint);
    add_count(draft, caller,
              (ph_entry){.location = site, .name = callee, .kind = PH_TARGET, .count = count},
              &hint);
}

void ph_draft_settle(ph_draft *draft, ph_node *node)
{
    if (!node)
        return;
    draft->failed |= ph_node_settle(draft->profile, node) != PH_OK;
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_INLINEE)
            ph_draft_settle(draft, entry->inlinee);
    }
}
