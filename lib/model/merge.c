#include "model/merge.h"

#include "base/error.h"
#include "model/undo.h"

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
    const uint32_t *names = map->names.items;
    uint32_t *ids = map->contexts.items;
    return !ph_contexts_find_all(&into->contexts, &from->contexts, names, ids) ||
           ph_contexts_import_missing(&into->contexts, &from->contexts, names, ids);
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
    ph_undo_log *undo; /* or NULL */
    size_t additions;  /* so far */
} merger;

/* These return false when out of memory. */

#define NOTE(m, ...) (!(m)->undo || ph_undo_note((m)->undo, (ph_undo_entry){__VA_ARGS__}))

PH_INLINE bool add_count(merger *m, uint64_t *sum, uint64_t count)
{
    uint64_t before = *sum;
    ph_profile_accumulate(m->into, sum, m->scale ? m->scale(count, m->weight) : count);
    m->additions++;
    return *sum != UINT64_MAX ||
           NOTE(m, PH_CHANGE_SATURATED, .saturated = {m->additions - 1, UINT64_MAX - before});
}

static bool merge_node(merger *m, ph_node *into, const ph_node *from, bool is_new);

/* `into` may be the NULL of a failed allocation. */
static bool merge_into_new(merger *m, ph_node *into, const ph_node *from)
{
    return into && NOTE(m, PH_CHANGE_NEW_NODE, .node = into) && merge_node(m, into, from, true);
}

PH_INLINE bool merge_inlinee(merger *m, ph_node *parent, ph_entry *entry, const ph_node *first)
{
    for (const ph_node *from = first; from; from = from->next_variant) {
        ph_node *known = ph_variant_find(entry->inlinee, from->checksum);
        if (known ? !merge_node(m, known, from, false)
                  : !merge_into_new(m, ph_inlinee_variant(m->into, parent, entry, from->checksum),
                                    from))
            return false;
    }
    assert(entry->inlinee);
    if (entry->inlinee->next_variant)
        ph_variants_put_largest_first(&entry->inlinee);
    return true;
}

PH_INLINE bool merge_entries(merger *m, ph_node *into, const ph_node *from)
{
    uint32_t hint = 0;
    PH_EACH_ENTRY (source, from) {
        ph_entry key = {.location = source->location, .name = source->name, .kind = source->kind};
        if (m->map && source->kind != PH_LINE)
            key.name = m->map->names.items[source->name];
        ph_entry *entry = ph_node_upsert(m->into, into, key, &hint);
        if (!entry || (source->kind == PH_INLINEE ? !merge_inlinee(m, into, entry, source->inlinee)
                                                  : !add_count(m, &entry->count, source->count)))
            return false;
    }
    return true;
}

static bool merge_node(merger *m, ph_node *into, const ph_node *from, bool is_new)
{
    assert(from->sorted == from->count);
    uint32_t old_attributes = into->attributes;
    uint32_t old_count = into->count;
    into->attributes |= from->attributes;
    bool merged = (is_new || into->attributes == old_attributes ||
                   NOTE(m, PH_CHANGE_ATTRIBUTES, into, .old_attributes = old_attributes)) &&
                  (from->count <= into->capacity || ph_node_reserve(m->into, into, from->count)) &&
                  add_count(m, &into->total, from->total) &&
                  add_count(m, &into->head, from->head) && merge_entries(m, into, from);
    for (uint32_t i = old_count; merged && !is_new && i < into->count; i++)
        merged = NOTE(m, PH_CHANGE_NEW_ENTRY, into, .new_entry = into->entries[i]);
    if (merged && (into->sorted == into->count || ph_node_settle(m->into, into) == PH_OK))
        return true;
    /* New entries that have not been sorted in are still at the end. */
    if (!merged || into->sorted < into->count)
        into->count = into->sorted = old_count;
    return false;
}

PH_INLINE bool merge_record(merger *m, uint32_t context, const ph_node *first)
{
    ph_node **slot = &m->into->contexts.items[context].record;
    if (first)
        ph_profile_announce_merge(m->into, &context, 1);
    for (const ph_node *node = first; node; node = node->next_variant) {
        ph_node *known = ph_variant_find(*slot, node->checksum);
        if (known ? !merge_node(m, known, node, false)
                  : !merge_into_new(m, ph_record_variant(m->into, context, node->checksum), node))
            return false;
    }
    assert(*slot || !first);
    if (first && (*slot)->next_variant)
        ph_variants_put_largest_first(slot);
    return true;
}

static bool merge_records(merger *m, const ph_profile *from)
{
    for (uint32_t i = 0; i < from->contexts.count; i++) {
        if (!merge_record(m, m->map ? m->map->contexts.items[i] : i,
                          from->contexts.items[i].record))
            return false;
    }
    return true;
}

static bool merge_variants_of_pair(merger *m, ph_node_pair pair)
{
    ph_node *parent = pair.into->parent;
    if (!parent)
        return merge_record(m, pair.into->context, pair.from);
    const ph_entry *entry = ph_node_find(parent, pair.into->site, PH_INLINEE, pair.into->name);
    return merge_inlinee(m, parent, (ph_entry *)entry, pair.from);
}

/* merge_node() without a log or a scale, which leaves inlinees that both nodes have to the queue.
 */
PH_INLINE bool merge_pair(merger *m, ph_node_pair pair, ph_node_pairs *queue)
{
    ph_node *into = pair.into;
    const ph_node *from = pair.from;
    if (into->checksum != from->checksum || into->superseded || into->next_variant ||
        from->next_variant)
        return merge_variants_of_pair(m, pair);
    ph_profile *profile = m->into;
    const uint32_t *names = m->map->names.items;
    into->attributes |= from->attributes;
    ph_profile_accumulate(profile, &into->total, from->total);
    ph_profile_accumulate(profile, &into->head, from->head);
    uint32_t hint = 0;
    PH_EACH_ENTRY (source, from) {
        /* Without a branch, as nothing predicts an entry's kind. */
        uint32_t name = names[source->name] & -(uint32_t)(source->kind != PH_LINE);
        ph_entry key = {.location = source->location, .name = name, .kind = source->kind};
        ph_entry *entry = ph_node_upsert(profile, into, key, &hint);
        if (!entry)
            return false;
        if (source->kind != PH_INLINEE)
            ph_profile_accumulate(profile, &entry->count, source->count);
        else if (entry->inlinee ? !PH_PUSH(queue, (ph_node_pair){entry->inlinee, source->inlinee})
                                : !merge_inlinee(m, into, entry, source->inlinee))
            return false;
    }
    return into->sorted == into->count || ph_node_settle(profile, into) == PH_OK;
}

static bool queue_record(merger *m, const ph_profile *from, uint32_t id, ph_node_pairs *queue)
{
    uint32_t context = m->map->contexts.items[id];
    const ph_node_pair pair = {m->into->contexts.items[context].record,
                               from->contexts.items[id].record};
    return pair.into ? PH_PUSH(queue, pair) : merge_record(m, context, pair.from);
}

bool ph_merge_records(ph_profile *into, const ph_profile *from, const ph_id_map *map,
                      const ph_id_list *contexts, ph_node_pairs *queue)
{
    merger m = {.into = into, .map = map};
    queue->count = 0;
    /* The time goes to cache misses. Breadth first, the nodes to come are known in time. */
    for (size_t listed = 0, next = 0, nodes = 0, entries = 0;; next++) {
        while (listed < contexts->count && queue->count < next + 2 * PH_PREFETCH_LEAD) {
            if (!queue_record(&m, from, contexts->items[listed++], queue))
                return false;
        }
        if (next == queue->count)
            return true;
        for (; nodes < queue->count && nodes < next + 2 * PH_PREFETCH_LEAD; nodes++) {
            ph_node_prefetch(queue->items[nodes].into, NULL);
            ph_node_prefetch(queue->items[nodes].from, NULL);
        }
        for (; entries < queue->count && entries < next + PH_PREFETCH_LEAD / 2; entries++) {
            ph_node_prefetch(NULL, queue->items[entries].into);
            ph_node_prefetch(NULL, queue->items[entries].from);
        }
        if (!merge_pair(&m, queue->items[next], queue))
            return false;
    }
}

bool ph_profile_merge_scaled(ph_profile *into, const ph_profile *from, ph_count_scaler scale,
                             ph_weight weight)
{
    assert(from->names.count <= into->names.count && from->contexts.count <= into->contexts.count);
    return merge_records(&(merger){.into = into, .scale = scale, .weight = weight}, from);
}

ph_status ph_check_same_kind(const ph_profile *into, const ph_profile *from, ph_error *err)
{
    if (into->records && from->records && (into->flags ^ from->flags) & PH_KIND_FLAGS)
        return ph_fail(err, PH_EKIND, "a profile that is %s cannot be merged into one that is %s",
                       ph_kind_description(from->flags), ph_kind_description(into->flags));
    return PH_OK;
}

/* With a log, a failure takes back the samples. */
static bool merge(ph_profile *into, const ph_profile *from, ph_undo_log *undo)
{
    assert(into != from);
    ph_id_map map = {0};
    merger m = {.into = into, .map = &map, .undo = into->records ? undo : NULL};
    bool imported =
        ph_id_map_import(&map, into, from) && ph_names_import(&into->symbols, &from->symbols, NULL);
    bool merged = imported && merge_records(&m, from);
    if (imported && !merged && undo)
        ph_undo_samples(undo, from, map.names.items, map.contexts.items, m.additions);
    ph_id_map_clear(&map);
    into->flags |= from->flags;
    into->saturated |= from->saturated;
    return merged;
}

ph_status ph_profile_merge_without_undo(ph_profile *into, const ph_profile *from, ph_error *err)
{
    ph_status status = ph_check_same_kind(into, from, err);
    if (status == PH_OK && !merge(into, from, NULL))
        return ph_fail_memory(err);
    return status;
}

ph_status ph_profile_merge(ph_profile *into, const ph_profile *from, ph_error *err)
{
    ph_status status = ph_check_same_kind(into, from, err);
    if (status != PH_OK)
        return status;
    ph_undo_log undo;
    bool merged = ph_undo_begin(&undo, into) && merge(into, from, &undo);
    if (!merged)
        ph_undo_tables(&undo);
    ph_undo_end(&undo);
    return merged ? PH_OK : ph_fail_memory(err);
}

ph_profile *ph_profile_copy(const ph_profile *profile)
{
    ph_profile *copy = ph_profile_new();
    if (copy && ph_profile_merge_without_undo(copy, profile, NULL) == PH_OK)
        return copy;
    ph_profile_free(copy);
    return NULL;
}
