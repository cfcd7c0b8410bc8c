/* merge.h: carrying ids and samples from one profile to another.
 *
 * ph_profile_copy() keeps the ids of a profile whose names have their GUIDs. */
#ifndef PH_MODEL_MERGE_H
#define PH_MODEL_MERGE_H

#include "model/profile.h"

typedef PH_ARRAY(uint32_t) ph_id_list;

/* What the names and contexts of one numbering are called in another. A zeroed map is empty. */
typedef struct {
    ph_id_list names;
    ph_id_list contexts;
} ph_id_map;

/* In a map: a name or context that exists, but whose records are passed over. */
#define PH_SKIPPED (PH_NONE - 1)

/* PH_NONE for an id that the list does not have. */
static inline uint32_t ph_id_in(const ph_id_list *list, uint64_t id)
{
    return id < list->count ? list->items[id] : PH_NONE;
}

/* Interns all names and contexts of `from` in `into`, and replaces the map's content with their
 * ids there. False when out of memory. */
bool ph_id_map_import(ph_id_map *map, ph_profile *into, const ph_profile *from);

void ph_id_map_clear(ph_id_map *map);

/* ph_profile_merge() for an `into` that is thrown away after a failure. */
ph_status ph_profile_merge_without_undo(ph_profile *into, const ph_profile *from, ph_error *err);

typedef struct {
    ph_node *into;
    const ph_node *from;
} ph_node_pair;

typedef PH_ARRAY(ph_node_pair) ph_node_pairs;

/* Adds the records that these contexts of `from` have; `queue` is memory to work in. False when out
 * of memory, after which `into` may only be freed. */
bool ph_merge_records(ph_profile *into, const ph_profile *from, const ph_id_map *map,
                      const ph_id_list *contexts, ph_node_pairs *queue);

typedef uint64_t (*ph_count_scaler)(uint64_t count, ph_weight weight);

/* Adds what `scale` makes of each count of a profile with the same ids, or without `scale` the
 * count itself. False when out of memory. */
bool ph_profile_merge_scaled(ph_profile *into, const ph_profile *from, ph_count_scaler scale,
                             ph_weight weight);

/* Refuses, with PH_EKIND, to merge samples of two kinds. A profile without records has no kind. */
ph_status ph_check_same_kind(const ph_profile *into, const ph_profile *from, ph_error *err);

#endif
