/* rename.c: builds the profile again as a reader would, since settling adds up what is repeated. */
#include "transform/rename.h"

#include "base/error.h"

#include <stdlib.h>

bool ph_renaming_add(ph_renaming *renaming, const char *old_name, const char *new_name)
{
    uint32_t old_id = ph_names_intern(&renaming->old_names, old_name, strlen(old_name));
    uint32_t new_id = ph_names_intern(&renaming->new_names, new_name, strlen(new_name));
    return old_id != PH_NONE && new_id != PH_NONE &&
           (old_id < renaming->new_ids.count || PH_PUSH(&renaming->new_ids, new_id));
}

void ph_renaming_clear(ph_renaming *renaming)
{
    ph_names_clear(&renaming->old_names);
    ph_names_clear(&renaming->new_names);
    free(renaming->new_ids.items);
    *renaming = (ph_renaming){0};
}

static bool map_names(ph_profile *into, const ph_profile *source, const ph_renaming *renaming,
                      ph_id_map *map)
{
    for (size_t i = 0; i < source->names.count; i++) {
        const ph_name *name = &source->names.items[i];
        uint32_t old_id = ph_names_find_guid(&renaming->old_names, name->guid);
        if (old_id != PH_NONE)
            name = &renaming->new_names.items[renaming->new_ids.items[old_id]];
        uint32_t id = ph_names_intern_guid(&into->names, name->guid, name->text, name->length);
        if (id == PH_NONE || !PH_PUSH(&map->names, id))
            return false;
    }
    return true;
}

static bool map_contexts(ph_profile *into, const ph_profile *source, ph_id_map *map)
{
    for (size_t i = 0; i < source->contexts.count; i++) {
        const ph_context *context = &source->contexts.items[i];
        uint32_t id = ph_contexts_intern(&into->contexts, ph_id_in(&map->contexts, context->parent),
                                         context->site, ph_id_in(&map->names, context->name));
        if (id == PH_NONE || !PH_PUSH(&map->contexts, id))
            return false;
    }
    return true;
}

static bool fill(ph_profile *into, const ph_id_map *map, ph_node *node, const ph_node *from);

static bool add_inlinee(ph_profile *into, const ph_id_map *map, ph_node *parent, ph_entry entry)
{
    for (const ph_node *variant = entry.inlinee; variant; variant = variant->next_variant) {
        entry.inlinee = ph_node_new_inlinee(into, parent, entry.location, entry.name);
        if (!fill(into, map, entry.inlinee, variant) || !ph_node_append(into, parent, entry))
            return false;
    }
    return true;
}

/* `node` is new, or NULL for lack of memory. */
static bool fill(ph_profile *into, const ph_id_map *map, ph_node *node, const ph_node *from)
{
    if (!node || !ph_node_reserve(into, node, from->count))
        return false;
    node->total = from->total;
    node->head = from->head;
    node->checksum = from->checksum;
    node->attributes = from->attributes;
    PH_EACH_ENTRY (entry, from) {
        ph_entry renamed = *entry;
        if (entry->kind != PH_LINE)
            renamed.name = ph_id_in(&map->names, entry->name);
        if (entry->kind == PH_INLINEE ? !add_inlinee(into, map, node, renamed)
                                      : !ph_node_append(into, node, renamed))
            return false;
    }
    return ph_node_settle(into, node) == PH_OK;
}

static bool add_records(ph_profile *into, const ph_profile *source, const ph_id_map *map)
{
    for (size_t i = 0; i < source->contexts.count; i++) {
        for (const ph_node *variant = ph_profile_record_in_turn(source, i); variant;
             variant = variant->next_variant) {
            ph_node *record = ph_node_new_record(into, ph_id_in(&map->contexts, i));
            if (!fill(into, map, record, variant) || ph_profile_adopt(into, record) != PH_OK)
                return false;
        }
    }
    return ph_profile_settle(into) == PH_OK;
}

ph_status ph_profile_rename(const ph_profile *source, const ph_renaming *renaming, ph_profile **out,
                            ph_error *err)
{
    *out = NULL;
    ph_profile *into = ph_profile_new();
    if (!into)
        return ph_fail_memory(err);
    into->flags = source->flags;
    into->saturated = source->saturated;
    ph_id_map map = {0};
    bool made = ph_names_import(&into->symbols, &source->symbols, NULL) &&
                map_names(into, source, renaming, &map) && map_contexts(into, source, &map) &&
                add_records(into, source, &map);
    ph_id_map_clear(&map);
    if (!made) {
        ph_profile_free(into);
        return ph_fail_memory(err);
    }
    *out = into;
    return PH_OK;
}
