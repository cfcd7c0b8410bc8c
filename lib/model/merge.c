#include "model/merge.h"

#include "base/error.h"

#include <assert.h>
#include <stdlib.h>

bool ph_id_map_import(ph_id_map *map, ph_profile *into, const ph_profile *from)
{
    if (!PH_RESERVE(&map->names, from->names.count) ||
        !PH_RESERVE(&map->contexts, from->contexts.count))
        return false;
    map->names.count = from->names.count;
    map->contexts.count = from->contexts.count;

    if (!ph_names_import(&into->names, &from->names, map->names.items))
        return false;
    for (size_t i = 0; i < from->contexts.count; i++) {
        const ph_context *context = &from->contexts.items[i];
        uint32_t parent =
            context->parent == PH_NONE ? PH_NONE : map->contexts.items[context->parent];
        map->contexts.items[i] = ph_contexts_intern(&into->contexts, parent, context->site,
                                                    map->names.items[context->name]);
        if (map->contexts.items[i] == PH_NONE)
            return false;
    }
    return true;
}

void ph_id_map_clear(ph_id_map *map)
{
    free(map->names.items);
    free(map->contexts.items);
    *map = (ph_id_map){0};
}

typedef struct {
    ph_profile *into;
    const ph_id_map *map;  /* NULL if the ids are the same */
    ph_count_scaler scale; /* or NULL */
    ph_weight weight;
} merger;

static void add_count(const merger *m, uint64_t *sum, uint64_t count)
{
    ph_profile_accumulate(m->into, sum, m->scale ? m->scale(count, m->weight) : count);
}

/* `into` may be the NULL of a failed allocation. */
static bool merge_node(const merger *m, ph_node *into, const ph_node *from)
{
    ph_profile *profile = m->into;
    if (!into || !ph_node_reserve(profile, into, from->count))
        return false;
    add_count(m, &into->total, from->total);
    add_count(m, &into->head, from->head);
    into->attributes |= from->attributes;

    uint32_t hint = 0;
    PH_EACH_ENTRY (source, from) {
        ph_entry key = {.location = source->location, .name = source->name, .kind = source->kind};
        if (m->map && source->kind != PH_LINE)
            key.name = m->map->names.items[source->name];
        ph_entry *entry = ph_node_upsert(profile, into, key, &hint);
        if (!entry)
            return false;
        if (source->kind != PH_INLINEE) {
            add_count(m, &entry->count, source->count);
            continue;
        }
        for (const ph_node *variant = source->inlinee; variant; variant = variant->next_variant) {
            if (!merge_node(m, ph_inlinee_variant(profile, into, entry, variant->checksum),
                            variant))
                return false;
        }
        ph_variants_put_largest_first(&entry->inlinee);
    }
    return ph_node_settle(profile, into) == PH_OK;
}

static bool merge_records(const merger *m, const ph_profile *from)
{
    for (uint32_t i = 0; i < from->contexts.count; i++) {
        uint32_t context = m->map ? m->map->contexts.items[i] : i;
        const ph_node *first = from->contexts.items[i].record;
        for (const ph_node *node = first; node; node = node->next_variant) {
            if (!merge_node(m, ph_record_variant(m->into, context, node->checksum), node))
                return false;
        }
        if (first)
            ph_variants_put_largest_first(&m->into->contexts.items[context].record);
    }
    return true;
}

bool ph_profile_merge_scaled(ph_profile *into, const ph_profile *from, ph_count_scaler scale,
                             ph_weight weight)
{
    assert(from->names.count <= into->names.count && from->contexts.count <= into->contexts.count);
    return merge_records(&(merger){into, NULL, scale, weight}, from);
}

ph_status ph_check_same_kind(const ph_profile *into, const ph_profile *from, ph_error *err)
{
    if (into->records && from->records && (into->flags ^ from->flags) & PH_KIND_FLAGS)
        return ph_fail(err, PH_EKIND, "a profile that is %s cannot be merged into one that is %s",
                       ph_kind_description(from->flags), ph_kind_description(into->flags));
    return PH_OK;
}

ph_status ph_profile_merge(ph_profile *into, const ph_profile *from, ph_error *err)
{
    assert(into != from);
    ph_status status = ph_check_same_kind(into, from, err);
    if (status != PH_OK)
        return status;

    ph_id_map map = {0};
    bool merged = ph_id_map_import(&map, into, from) &&
                  merge_records(&(merger){.into = into, .map = &map}, from) &&
                  ph_names_import(&into->symbols, &from->symbols, NULL);
    ph_id_map_clear(&map);
    into->flags |= from->flags;
    into->saturated |= from->saturated;
    return merged ? PH_OK : ph_fail_memory(err);
}

ph_profile *ph_profile_copy(const ph_profile *profile)
{
    ph_profile *copy = ph_profile_new();
    if (copy && ph_profile_merge(copy, profile, NULL) == PH_OK)
        return copy;
    ph_profile_free(copy);
    return NULL;
}
