#include "model/profile.h"

#include <assert.h>
#include <stdlib.h>

ph_profile *ph_profile_new(void)
{
    ph_profile *profile = calloc(1, sizeof *profile);
    if (profile)
        profile->symbols.skip_guids = true;
    return profile;
}

void ph_profile_free(ph_profile *profile)
{
    if (!profile)
        return;
    ph_names_clear(&profile->names);
    ph_names_clear(&profile->symbols);
    ph_contexts_clear(&profile->contexts);
    ph_arena_clear(&profile->arena);
    free(profile);
}

const ph_node *ph_profile_record_in_turn(const ph_profile *profile, size_t context)
{
    const ph_context *at = &profile->contexts.items[context];
    if (context + PH_PREFETCH_LEAD < profile->contexts.count)
        ph_node_prefetch(at[PH_PREFETCH_LEAD].record, at[PH_PREFETCH_LEAD / 2].record);
    if (!(profile->flags & PH_CONTEXTS) && context + 2 < profile->contexts.count)
        ph_node_prefetch_inlinees(at[2].record, at[1].record);
    return at->record;
}

const ph_node *ph_profile_listed_record(const ph_profile *profile, const uint32_t *context,
                                        size_t left)
{
    const ph_context *all = profile->contexts.items;
    if (left > 2 * PH_PREFETCH_LEAD)
        __builtin_prefetch(&all[context[2 * PH_PREFETCH_LEAD]].record);
    if (left > PH_PREFETCH_LEAD)
        ph_node_prefetch(all[context[PH_PREFETCH_LEAD]].record,
                         all[context[PH_PREFETCH_LEAD / 2]].record);
    if (!(profile->flags & PH_CONTEXTS) && left > 2)
        ph_node_prefetch_inlinees(all[context[2]].record, all[context[1]].record);
    return all[*context].record;
}

void ph_profile_drop_nodes(ph_profile *profile)
{
    for (size_t i = 0; i < profile->contexts.count; i++)
        profile->contexts.items[i].record = NULL;
    ph_arena_clear(&profile->arena);
    memset((void *)profile->spares, 0, sizeof profile->spares);
}

void ph_profile_clear_records(ph_profile *profile)
{
    for (size_t i = 0; i < profile->names.count; i++)
        profile->names.items[i].instances = NULL;
    ph_profile_drop_nodes(profile);
    profile->records = 0;
    profile->saturated = false;
    profile->has_variants = false;
}

ph_status ph_profile_adopt(ph_profile *profile, ph_node *record)
{
    assert(!record->parent && record->context < profile->contexts.count);
    ph_node **slot = &profile->contexts.items[record->context].record;
    profile->records += *slot == NULL;
    return ph_node_absorb(profile, slot, record);
}

ph_status ph_profile_settle(ph_profile *profile)
{
    ph_status status = PH_OK;
    for (size_t i = 0; i < profile->contexts.count && status == PH_OK; i++)
        status = ph_node_settle_variants(profile, profile->contexts.items[i].record);
    return status;
}

void ph_profile_hide_record(ph_profile *profile, uint32_t context)
{
    assert(profile->contexts.items[context].record && profile->records);
    profile->contexts.items[context].record->absorbed = true;
    profile->contexts.items[context].record = NULL;
    profile->records--;
}

void ph_profile_show_record(ph_profile *profile, ph_node *record)
{
    assert(record->absorbed && !profile->contexts.items[record->context].record);
    record->absorbed = false;
    profile->contexts.items[record->context].record = record;
    profile->records++;
}

unsigned ph_profile_flags(const ph_profile *profile)
{
    return profile->flags;
}

bool ph_profile_saturated(const ph_profile *profile)
{
    return profile->saturated;
}

const ph_node *ph_profile_own_record(const ph_profile *profile, uint32_t name)
{
    uint32_t context = ph_contexts_find(&profile->contexts, PH_NONE, 0, name);
    return context == PH_NONE ? NULL : profile->contexts.items[context].record;
}

static bool in_use(const ph_profile *profile, const ph_node *instance)
{
    if (instance->absorbed)
        return false;
    for (const ph_node *node = instance; profile->has_variants && node; node = node->parent) {
        if (node->superseded)
            return false;
    }
    return true;
}

static const ph_node *skip_unused(const ph_profile *profile, const ph_node *instance)
{
    while (instance && !in_use(profile, instance))
        instance = instance->next_instance;
    return instance;
}

const ph_node *ph_instance_first(const ph_profile *profile, uint32_t name)
{
    return skip_unused(profile, profile->names.items[name].instances);
}

const ph_node *ph_instance_next(const ph_profile *profile, const ph_node *instance)
{
    return skip_unused(profile, instance->next_instance);
}

static uint64_t total_of_variants(const ph_node *first)
{
    uint64_t total = 0;
    for (const ph_node *variant = first; variant; variant = variant->next_variant)
        total = ph_count_add(total, variant->total);
    return total;
}

uint64_t ph_profile_samples(const ph_profile *profile)
{
    uint64_t samples = 0;
    for (size_t i = 0; i < profile->contexts.count; i++)
        samples = ph_count_add(samples, total_of_variants(profile->contexts.items[i].record));
    return samples;
}

uint64_t ph_node_left_out(const ph_node *node)
{
    uint64_t samples = total_of_variants(node->next_variant);
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_INLINEE)
            samples = ph_count_add(samples, ph_node_left_out(entry->inlinee));
    }
    return samples;
}

uint64_t ph_profile_left_out(const ph_profile *profile)
{
    uint64_t samples = 0;
    for (size_t i = 0; profile->has_variants && i < profile->contexts.count; i++) {
        const ph_node *record = profile->contexts.items[i].record;
        if (record)
            samples = ph_count_add(samples, ph_node_left_out(record));
    }
    return samples;
}

static void scale_count(ph_profile *profile, uint64_t *count, ph_weight weight)
{
    *count = ph_count_scale(*count, weight);
    profile->saturated |= *count == UINT64_MAX;
}

static void scale_variants(ph_profile *profile, ph_node **slot, ph_weight weight)
{
    for (ph_node *node = *slot; node; node = node->next_variant) {
        scale_count(profile, &node->total, weight);
        scale_count(profile, &node->head, weight);
        for (uint32_t i = 0; i < node->count; i++) {
            ph_entry *entry = &node->entries[i];
            if (entry->kind == PH_INLINEE)
                scale_variants(profile, &entry->inlinee, weight);
            else
                scale_count(profile, &entry->count, weight);
        }
    }
    ph_variants_put_largest_first(slot);
}

void ph_profile_scale(ph_profile *profile, ph_weight weight)
{
    assert(weight.denominator);
    if (weight.numerator == weight.denominator)
        return;
    for (size_t i = 0; i < profile->contexts.count; i++)
        scale_variants(profile, &profile->contexts.items[i].record, weight);
}

size_t ph_profile_bytes(const ph_profile *profile)
{
    return sizeof *profile + profile->arena.bytes + ph_names_bytes(&profile->names) +
           ph_names_bytes(&profile->symbols) + ph_contexts_bytes(&profile->contexts);
}

static const struct {
    const char *name;
    const char *description;
} kinds[] = {
    [0] = {"line", "line-based without contexts"},
    [PH_PROBES] = {"probe", "probe-based without contexts"},
    [PH_CONTEXTS] = {"cs-line", "line-based with contexts"},
    [PH_CONTEXTS | PH_PROBES] = {"cs-probe", "probe-based with contexts"},
};

const char *ph_kind_name(unsigned flags)
{
    return kinds[flags & PH_KIND_FLAGS].name;
}

const char *ph_kind_description(unsigned flags)
{
    return kinds[flags & PH_KIND_FLAGS].description;
}
