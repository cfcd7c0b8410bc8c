#include "model/contexts.h"

#include "base/array.h"

#include <assert.h>
#include <stdlib.h>

static uint32_t hash_of(const ph_context *key)
{
    return ph_hash_pair((uint64_t)key->parent << 32 | key->name, key->site);
}

static bool same(const ph_context *a, const ph_context *b)
{
    return a->parent == b->parent && a->name == b->name && a->site == b->site;
}

static uint32_t find(const ph_contexts *contexts, const ph_context *key, uint32_t hash)
{
    ph_index_search search = {.hash = hash};
    uint32_t id;
    do
        id = ph_index_next(&contexts->index, &search);
    while (id != PH_NONE && !same(&contexts->items[id], key));
    return id;
}

/* Paths are added frame by frame, so a child often follows its parent: no cache miss. */
static bool follows_parent(const ph_contexts *contexts, const ph_context *key)
{
    uint32_t next = key->parent + 1;
    return next < contexts->count && same(&contexts->items[next], key);
}

uint32_t ph_contexts_find(const ph_contexts *contexts, uint32_t parent, ph_location site,
                          uint32_t name)
{
    ph_context key = {.parent = parent, .name = name, .site = site};
    return follows_parent(contexts, &key) ? parent + 1 : find(contexts, &key, hash_of(&key));
}

uint32_t ph_contexts_intern(ph_contexts *contexts, uint32_t parent, ph_location site, uint32_t name)
{
    ph_context key = {.parent = parent, .name = name, .site = site};
    if (follows_parent(contexts, &key))
        return parent + 1;
    uint32_t hash = hash_of(&key);
    /* The newest context has no children. */
    uint32_t id = parent + 1 == contexts->count ? PH_NONE : find(contexts, &key, hash);
    if (id != PH_NONE)
        return id;
    id = (uint32_t)contexts->count;
    assert(parent == PH_NONE || parent < id);
    return PH_PUSH(contexts, key) && ph_index_add(&contexts->index, hash, id) ? id : PH_NONE;
}

size_t ph_contexts_bytes(const ph_contexts *contexts)
{
    return contexts->capacity * sizeof(ph_context) + ph_index_bytes(&contexts->index);
}

void ph_contexts_clear(ph_contexts *contexts)
{
    free(contexts->items);
    ph_index_clear(&contexts->index);
    *contexts = (ph_contexts){0};
}
