#include "daemon/store/dictionary.h"

#include "daemon/store/load.h"
#include "daemon/store/sql.h"

#include <assert.h>
#include <stdlib.h>

static void free_from(dictionary **link)
{
    while (*link) {
        dictionary *unwanted = *link;
        *link = unwanted->next;
        ph_profile_free(unwanted->profile);
        ph_id_map_clear(&unwanted->stored);
        ph_id_map_clear(&unwanted->to_stored);
        free(unwanted);
    }
}

void dictionary_forget_all(dictionary_cache *cache)
{
    free_from(&cache->most_recent);
}

static void keep_within_budget(dictionary_cache *cache)
{
    dictionary **link = &cache->most_recent;
    for (uint64_t bytes = 0; *link; link = &(*link)->next) {
        bytes += ph_profile_bytes((*link)->profile);
        if (bytes > cache->budget && *link != cache->most_recent)
            break;
    }
    free_from(link);
}

/* Takes it out of the cache. NULL if it is not there. */
static dictionary *take(dictionary_cache *cache, int64_t build)
{
    dictionary **link = &cache->most_recent;
    while (*link && (*link)->build != build)
        link = &(*link)->next;
    dictionary *found = *link;
    if (found) {
        *link = found->next;
        found->next = NULL;
    }
    return found;
}

void dictionary_forget(dictionary_cache *cache, int64_t build)
{
    dictionary *unwanted = take(cache, build);
    free_from(&unwanted);
}

/* False if two stored ids stand for the same thing. */
static bool invert(const ph_id_list *stored, ph_id_list *out)
{
    for (uint32_t id = 0; id < stored->count; id++) {
        if (stored->items[id] == PH_NONE)
            continue;
        if (stored->items[id] != out->count)
            return false;
        must(PH_PUSH(out, id));
    }
    return true;
}

static dictionary *load(database *db, int64_t build)
{
    dictionary *self = must_have(calloc(1, sizeof *self));
    self->build = build;
    self->profile = must_have(ph_profile_new());
    load_ids(db, build, false, self->profile, &self->stored);
    if (!invert(&self->stored.names, &self->to_stored.names) ||
        !invert(&self->stored.contexts, &self->to_stored.contexts))
        db_check_decoded(db, PH_EFORMAT, "a table of names or contexts with repeats");
    return self;
}

dictionary *dictionary_of(dictionary_cache *cache, database *db, int64_t build)
{
    if (cache->most_recent && cache->most_recent->build == build)
        return cache->most_recent;
    dictionary *found = take(cache, build);
    found = found ? found : load(db, build);
    found->next = cache->most_recent;
    cache->most_recent = found;
    keep_within_budget(cache);
    return found;
}

static void store_spellings(const dictionary *self, database *db, const ph_id_map *ids)
{
    for (size_t i = 0; i < ids->names.count; i++) {
        uint32_t id = ids->names.items[i];
        db_run(db, "UPDATE names SET text = ?1 WHERE build = ?2 AND id = ?3 AND text IS NOT ?1",
               self->profile->names.items[id].text, self->build, self->to_stored.names.items[id]);
    }
}

/* Pairs the next of the profile's ids with the next stored one, which it returns. */
static int64_t assign(ph_id_list *stored, ph_id_list *to_stored)
{
    assert(to_stored->count <= stored->count);
    uint32_t id = (uint32_t)stored->count;
    must(PH_PUSH(stored, (uint32_t)to_stored->count) && PH_PUSH(to_stored, id));
    return id;
}

static void store_new_ids(dictionary *self, database *db)
{
    const ph_profile *profile = self->profile;
    ph_id_map *to_stored = &self->to_stored;
    while (to_stored->names.count < profile->names.count) {
        const ph_name *name = &profile->names.items[to_stored->names.count];
        db_run(db, "INSERT INTO names VALUES (?, ?, ?, ?)", self->build,
               assign(&self->stored.names, &to_stored->names), name->guid, name->text);
    }
    while (to_stored->contexts.count < profile->contexts.count) {
        const ph_context *context = &profile->contexts.items[to_stored->contexts.count];
        int64_t parent =
            context->parent == PH_NONE ? -1 : (int64_t)to_stored->contexts.items[context->parent];
        db_run(db, "INSERT INTO contexts VALUES (?, ?, ?, ?, ?)", self->build,
               assign(&self->stored.contexts, &to_stored->contexts), db_integer_or_null(parent),
               context->site, to_stored->names.items[context->name]);
    }
}

static void translate(ph_id_list *ids, const ph_id_list *to_stored)
{
    bool has_holes = to_stored->count && to_stored->items[to_stored->count - 1] >= to_stored->count;
    for (size_t i = 0; has_holes && i < ids->count; i++)
        ids->items[i] = to_stored->items[ids->items[i]];
}

bool dictionary_learn(dictionary *self, database *db, const ph_profile *fragment, ph_id_map *ids)
{
    size_t respelled_before = self->profile->names.respelled;
    if (!ph_id_map_import(ids, self->profile, fragment)) {
        db_check_decoded(db, PH_ENOMEM, "a name");
        return false;
    }
    store_new_ids(self, db);
    bool respelled = self->profile->names.respelled != respelled_before;
    if (respelled)
        store_spellings(self, db, ids);
    translate(&ids->names, &self->to_stored.names);
    translate(&ids->contexts, &self->to_stored.contexts);
    return respelled;
}
