#include "model/contexts.h"

#include "base/array.h"
#include "base/bytes.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

static uint32_t hash_of(const ph_context *key)
{
    return ph_hash_pair((uint64_t)key->parent << 32 | key->name, key->site);
}

static bool same(const ph_context *a, const ph_context *b)
{
    return a->parent == b->parent && a->name == b->name && a->site == b->site;
}

PH_INLINE uint32_t find(const ph_contexts *contexts, const ph_context *key, ph_index_search *search)
{
    uint32_t id;
    do
        id = ph_index_next(&contexts->index, search);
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
    return follows_parent(contexts, &key)
               ? parent + 1
               : find(contexts, &key, &(ph_index_search){.hash = hash_of(&key)});
}

uint32_t ph_contexts_intern(ph_contexts *contexts, uint32_t parent, ph_location site, uint32_t name)
{
    ph_context key = {.parent = parent, .name = name, .site = site};
    if (follows_parent(contexts, &key))
        return parent + 1;
    ph_index_search search = {.hash = hash_of(&key)};
    /* The newest context has no children. */
    uint32_t id = parent + 1 == contexts->count ? PH_NONE : find(contexts, &key, &search);
    if (id != PH_NONE)
        return id;
    id = (uint32_t)contexts->count;
    assert(parent == PH_NONE || parent < id);
    return PH_PUSH(contexts, key) && ph_index_add_missing(&contexts->index, search, id) ? id
                                                                                        : PH_NONE;
}

static ph_context translated(const ph_context *context, const uint32_t *names, const uint32_t *ids)
{
    return (ph_context){context->parent == PH_NONE ? PH_NONE : ids[context->parent],
                        names[context->name], .site = context->site};
}

enum { BLOCK = 256 };

/* Lookups that do not wait for each other, so that their cache misses overlap. */
static void find_together(const ph_contexts *contexts, const ph_contexts *from,
                          const uint32_t *names, uint32_t *ids, uint32_t *wanted, size_t count)
{
    uint32_t hashes[BLOCK];
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        const ph_context *context = &from->items[wanted[i]];
        const ph_context key = translated(context, names, ids);
        bool lacks_parent = context->parent != PH_NONE && key.parent == PH_NONE;
        if (lacks_parent || follows_parent(contexts, &key)) {
            ids[wanted[i]] = lacks_parent ? PH_NONE : key.parent + 1;
            continue;
        }
        hashes[left] = hash_of(&key);
        __builtin_prefetch(ph_index_home(&contexts->index, hashes[left]));
        wanted[left++] = wanted[i];
    }
    for (size_t i = 0; i < left; i++) {
        uint32_t id = ph_index_next(&contexts->index, &(ph_index_search){.hash = hashes[i]});
        if (id != PH_NONE) {
            __builtin_prefetch(&contexts->items[id]);
            /* Its record is wanted next, and perhaps the child that follows it. */
            __builtin_prefetch(&contexts->items[id + (id + 1 < contexts->count)].record);
        }
    }
    for (size_t i = 0; i < left; i++) {
        const ph_context key = translated(&from->items[wanted[i]], names, ids);
        ids[wanted[i]] = find(contexts, &key, &(ph_index_search){.hash = hashes[i]});
    }
}

/* A lookup needs the parent's id, so the block is taken one level of the tree at a time. */
static void find_block(const ph_contexts *contexts, const ph_contexts *from, const uint32_t *names,
                       uint32_t *ids, uint32_t first, uint32_t count)
{
    uint16_t levels[BLOCK];
    uint16_t ends[BLOCK + 1] = {0};
    uint32_t by_level[BLOCK];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = from->items[first + i].parent - first;
        levels[i] = parent < i ? levels[parent] + 1 : 0;
        ends[levels[i] + 1]++;
    }
    for (uint32_t level = 1; level < count; level++)
        ends[level] += ends[level - 1];
    for (uint32_t i = 0; i < count; i++)
        by_level[ends[levels[i]]++] = first + i;
    for (uint32_t level = 0, at = 0; at < count; at = ends[level++])
        find_together(contexts, from, names, ids, by_level + at, ends[level] - at);
}

size_t ph_contexts_find_all(const ph_contexts *contexts, const ph_contexts *from,
                            const uint32_t *names, uint32_t *ids)
{
    for (size_t first = 0; contexts->index.count && first < from->count; first += BLOCK)
        find_block(contexts, from, names, ids, (uint32_t)first,
                   (uint32_t)MIN(from->count - first, (size_t)BLOCK));
    size_t missing = 0;
    for (size_t i = 0; i < from->count; i++) {
        ids[i] = contexts->index.count ? ids[i] : PH_NONE;
        missing += ids[i] == PH_NONE;
    }
    return missing;
}

bool ph_contexts_import_missing(ph_contexts *contexts, const ph_contexts *from,
                                const uint32_t *names, uint32_t *ids)
{
    for (size_t i = 0; i < from->count; i++) {
        if (ids[i] != PH_NONE)
            continue;
        const ph_context key = translated(&from->items[i], names, ids);
        ids[i] = ph_contexts_intern(contexts, key.parent, key.site, key.name);
        if (ids[i] == PH_NONE)
            return false;
    }
    return true;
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
