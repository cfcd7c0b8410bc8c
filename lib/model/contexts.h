/* contexts.h: the tree of calling contexts. A zeroed tree is empty.
 *
 * A plain function is a context without a parent. A parent's id is below its children's. */
#ifndef PH_MODEL_CONTEXTS_H
#define PH_MODEL_CONTEXTS_H

#include "base/index.h"
#include "model/location.h"

typedef struct {
    uint32_t parent; /* or PH_NONE */
    uint32_t name;
    ph_location site;       /* of the call in the parent; 0 without one */
    struct ph_node *record; /* NULL if the context only leads to others */
} ph_context;

typedef struct {
    ph_context *items;
    size_t count;
    size_t capacity;
    ph_index index;
} ph_contexts;

/* Both return an id; PH_NONE means absent, or out of memory. */
uint32_t ph_contexts_find(const ph_contexts *contexts, uint32_t parent, ph_location site,
                          uint32_t name);
uint32_t ph_contexts_intern(ph_contexts *contexts, uint32_t parent, ph_location site,
                            uint32_t name);

/* Both set the ids here of another tree's contexts, given the ids here of its names, which may be
 * PH_NONE for the first. That returns how many it did not find, and the second adds those; it is
 * false when out of memory. */
size_t ph_contexts_find_all(const ph_contexts *contexts, const ph_contexts *from,
                            const uint32_t *names, uint32_t *ids);
bool ph_contexts_import_missing(ph_contexts *contexts, const ph_contexts *from,
                                const uint32_t *names, uint32_t *ids);

size_t ph_contexts_bytes(const ph_contexts *contexts);
void ph_contexts_clear(ph_contexts *contexts);

#endif
