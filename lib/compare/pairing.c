#include "compare/pairing.h"

#include "base/error.h"

static bool map_ids(ph_id_map *map, const ph_profile *from, const ph_profile *to)
{
    if (!PH_RESERVE(&map->names, from->names.count) ||
        !PH_RESERVE(&map->contexts, from->contexts.count))
        return false;
    for (size_t i = 0; i < from->names.count; i++)
        map->names.items[map->names.count++] =
            ph_names_find_guid(&to->names, from->names.items[i].guid);
    for (size_t i = 0; i < from->contexts.count; i++) {
        const ph_context *context = &from->contexts.items[i];
        uint32_t parent = ph_id_in(&map->contexts, context->parent);
        bool lost_parent = parent == PH_NONE && context->parent != PH_NONE;
        map->contexts.items[map->contexts.count++] =
            lost_parent ? PH_NONE
                        : ph_contexts_find(&to->contexts, parent, context->site,
                                           ph_id_in(&map->names, context->name));
    }
    return true;
}

ph_status ph_pairing_init(ph_pairing *pairing, const ph_profile *base, const ph_profile *newer,
                          ph_error *err)
{
    *pairing = (ph_pairing){.profiles = {[PH_BASE] = base, [PH_NEW] = newer}};
    if (base->records && newer->records && (base->flags ^ newer->flags) & PH_KIND_FLAGS)
        return ph_fail(err, PH_EKIND,
                       "a profile that is %s cannot be compared with a base that is %s",
                       ph_kind_description(newer->flags), ph_kind_description(base->flags));
    bool mapped = map_ids(&pairing->across[PH_BASE], base, newer) &&
                  map_ids(&pairing->across[PH_NEW], newer, base);
    return mapped ? PH_OK : ph_fail_memory(err);
}

void ph_pairing_clear(ph_pairing *pairing)
{
    ph_id_map_clear(&pairing->across[PH_BASE]);
    ph_id_map_clear(&pairing->across[PH_NEW]);
}

const ph_node *ph_paired_record(const ph_pairing *pairing, ph_side side, size_t context)
{
    uint32_t id = ph_id_in(&pairing->across[side].contexts, context);
    return id == PH_NONE ? NULL : pairing->profiles[ph_other_side(side)]->contexts.items[id].record;
}

const ph_node *ph_paired_inlinee(const ph_pairing *pairing, ph_side side, const ph_node *inlinee,
                                 const ph_node *other)
{
    uint32_t name = ph_id_in(&pairing->across[side].names, inlinee->name);
    const ph_entry *entry = other ? ph_node_find(other, inlinee->site, PH_INLINEE, name) : NULL;
    return entry ? entry->inlinee : NULL;
}
