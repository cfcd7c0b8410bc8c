/* children.h: the context tree from the top, in the order in which LLVM walks it. */
#ifndef PH_MODEL_CHILDREN_H
#define PH_MODEL_CHILDREN_H

#include "model/profile.h"

/* By context id: whether it has a record, or leads to one. Returns an array to free(), or NULL. */
bool *ph_contexts_in_use(const ph_contexts *contexts);

/* LLVM keeps the callees of a context in the order of this number. */
static inline uint64_t ph_sibling_key(uint64_t guid, ph_location site)
{
    return guid + 33 * ((uint64_t)ph_location_discriminator(site) << 32 | ph_location_offset(site));
}

/* Lists of the contexts that are in use, each ended by PH_NONE. */
typedef struct {
    uint32_t first_root;
    uint32_t *first_child; /* both by context id */
    uint32_t *next_sibling;
} ph_children;

/* False when out of memory. Clear the lists either way. */
bool ph_children_list(const ph_profile *profile, ph_children *out);
void ph_children_clear(ph_children *children);

#endif
