#include "daemon/store/dictionary.h"

#include "daemon/store/load.h"

#include <stdlib.h>

static void free_from(dictionary **link)
{
    while (*link) {
        dictionary *doomed = *link;
        *link = doomed->next;
        ph_profile_free(doomed->profile);
        ph_id_map_clear(&doomed->stored);
        free(doomed);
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

dictionary *dictionary_of(dictionary_cache *cache, database *db, int64_t build)
{
    dictionary **link = &cache->most_recent;
    while (*link && (*link)->build != build)
        link = &(*link)->next;
    dictionary *found = *link;
    if (found && found == cache->most_recent)
        return found;
    if (found) {
        *link = found->next;
    } else {
        found = must_have(calloc(1, sizeof *found));
        found->build = build;
        found->profile = must_have(ph_profile_new());
        load_ids(db, build, false, found->profile, &found->stored);
        if (found->stored.names.count != found->profile->names.count ||
            found->stored.contexts.count != found->profile->contexts.count)
            db_check_decoded(db, PH_EFORMAT, "a table of names or contexts with repeats");
    }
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
               "tii", self->profile->names.items[id].text, self->build, (int64_t)id);
    }
}

static void store_new_ids(dictionary *self, database *db)
{
    const ph_profile *profile = self->profile;
    for (uint32_t id = (uint32_t)self->stored.names.count; id < profile->names.count; id++) {
        const ph_name *name = &profile->names.items[id];
        db_run(db, "INSERT INTO names VALUES (?, ?, ?, ?)", "iiit", self->build, (int64_t)id,
               name->guid, name->text);
        must(PH_PUSH(&self->stored.names, id));
    }
    for (uint32_t id = (uint32_t)self->stored.contexts.count; id < profile->contexts.count; id++) {
        const ph_context *context = &profile->contexts.items[id];
        int64_t parent = context->parent == PH_NONE ? -1 : (int64_t)context->parent;
        db_run(db, "INSERT INTO contexts VALUES (?, ?, ?, ?, ?)", "iinii", self->build, (int64_t)id,
               parent, context->site, (int64_t)context->name);
        must(PH_PUSH(&self->stored.contexts, id));
    }
}

bool dictionary_learn(dictionary *self, database *db, const ph_profile *fragment, ph_id_map *ids)
{
    size_t respelled_before = self->profile->names.respelled;
    if (!ph_id_map_import(ids, self->profile, fragment)) {
        db_check_decoded(db, PH_ENOMEM, "a name");
        return false;
    }
    bool respelled = self->profile->names.respelled != respelled_before;
    if (respelled)
        store_spellings(self, db, ids);
    store_new_ids(self, db);
    return respelled;
}
