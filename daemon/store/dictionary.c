#include "daemon/store/dictionary.h"

#include "daemon/runtime/queue.h"

#include <assert.h>
#include <stdlib.h>

static void free_from(cached_dictionary **link)
{
    while (*link) {
        cached_dictionary *unwanted = *link;
        *link = unwanted->next;
        ph_profile_free(unwanted->profile);
        ph_id_map_clear(&unwanted->to_stored);
        free(unwanted);
    }
}

void dictionary_forget_all(dictionary_cache *cache)
{
    free_from(&cache->most_recent);
}

/* Takes it out of the cache. NULL if it is not there. */
static cached_dictionary *take(dictionary_cache *cache, int64_t id)
{
    cached_dictionary **link = &cache->most_recent;
    while (*link && (*link)->info.id != id)
        link = &(*link)->next;
    cached_dictionary *found = *link;
    if (found) {
        *link = found->next;
        found->next = NULL;
    }
    return found;
}

void dictionary_forget(dictionary_cache *cache, int64_t id)
{
    cached_dictionary *unwanted = take(cache, id);
    free_from(&unwanted);
}

static uint64_t cached_bytes(const cached_dictionary *first)
{
    uint64_t bytes = 0;
    for (const cached_dictionary *at = first; at; at = at->next)
        bytes +=
            ph_profile_bytes(at->profile) +
            (at->to_stored.names.capacity + at->to_stored.contexts.capacity) * sizeof(uint32_t);
    return bytes;
}

static void evict_from(dictionary_cache *cache, cached_dictionary **link)
{
    for (const cached_dictionary *at = *link; at; at = at->next)
        cache->wants_index |= at->has_unindexed;
    free_from(link);
}

static void forget_oldest(dictionary_cache *cache)
{
    cached_dictionary **link = &cache->most_recent;
    while ((*link)->next)
        link = &(*link)->next;
    evict_from(cache, link);
}

void dictionary_trim(dictionary_cache *cache, uint64_t now)
{
    enum { MOMENT_MILLISECONDS = 2000, LONG_MILLISECONDS = 20 * 60 * 1000 };
    uint64_t idle =
        cached_bytes(cache->most_recent) > cache->budget ? MOMENT_MILLISECONDS : LONG_MILLISECONDS;
    cached_dictionary **link = &cache->most_recent;
    while (*link && (*link)->last_used + idle > now)
        link = &(*link)->next;
    evict_from(cache, link);
}

/* Where two stored ids stand for the same thing, the first is used. */
static void invert(const ph_id_list *stored, ph_id_list *out)
{
    for (uint32_t id = 0; id < stored->count; id++)
        must(stored->items[id] != out->count || PH_PUSH(out, id));
}

static cached_dictionary *load(database *db, dictionary_info info)
{
    cached_dictionary *self = must_have(malloc(sizeof *self));
    *self = (cached_dictionary){.info = info, .profile = must_have(ph_profile_new())};
    self->has_unindexed = unindexed_exist(db, info.id);
    ph_id_map stored = {0};
    load_ids(db, &info, (load_options){.keeps_hashes_apart = true}, self->profile, &stored);
    invert(&stored.names, &self->to_stored.names);
    invert(&stored.contexts, &self->to_stored.contexts);
    ph_id_map_clear(&stored);
    return self;
}

static dictionary_entry name_entry(const ph_name *name, uint64_t guid)
{
    return (dictionary_entry){
        .guid = guid, .text = name->text, .length = name->text ? name->length : 0};
}

static dictionary_entry context_entry(uint32_t parent, ph_location site, uint32_t function)
{
    return (dictionary_entry){true, .parent = parent, .site = site, .function = function};
}

/* The ids that dictionary_flush() will give out. */
static void foresee_ids(ph_id_list *to_stored, size_t count, uint32_t first, uint32_t *unsaved)
{
    while (to_stored->count < count)
        must(PH_PUSH(to_stored, first + (*unsaved)++));
}

void dictionary_flush(dictionary_cache *cache, database *db)
{
    enum { MOST_ROWS_AT_ONCE = 128 };
    cached_dictionary *self = cache->most_recent;
    if (!self || !(self->unsaved_names || self->unsaved_contexts))
        return;
    const ph_profile *profile = self->profile;
    const ph_id_map *stored = &self->to_stored;
    unindexed_writer writer = {db, .dictionary = self->info.id};
    bool is_batched = self->unsaved_names + self->unsaved_contexts > MOST_ROWS_AT_ONCE ||
                      unindexed_exist(db, self->info.id);
    self->has_unindexed = is_batched;
    unindexed_writer *batches = is_batched ? &writer : NULL;
    for (; self->unsaved_names; self->unsaved_names--) {
        const ph_name *name = &profile->names.items[stored->names.count - self->unsaved_names];
        dictionary_add(db, &self->info,
                       name_entry(name, name->text ? name->guid : guid_kept_apart(name->guid)),
                       batches);
    }
    for (; self->unsaved_contexts; self->unsaved_contexts--) {
        const ph_context *context =
            &profile->contexts.items[stored->contexts.count - self->unsaved_contexts];
        dictionary_add(db, &self->info,
                       context_entry(ph_id_in(&stored->contexts, context->parent), context->site,
                                     stored->names.items[context->name]),
                       batches);
    }
    unindexed_finish(&writer);
    dictionary_save(db, &self->info);
}

static void translate(ph_id_list *ids, const ph_id_list *to_stored)
{
    bool has_holes = to_stored->count && to_stored->items[to_stored->count - 1] >= to_stored->count;
    for (size_t i = 0; has_holes && i < ids->count; i++)
        ids->items[i] = to_stored->items[ids->items[i]];
}

static void swap_hashes(ph_names *names)
{
    for (size_t i = 0; i < names->count; i++) {
        if (!names->items[i].text)
            names->items[i].guid = guid_kept_apart(names->items[i].guid);
    }
}

static void learn_in_memory(cached_dictionary *self, database *db, ph_profile *fragment,
                            ph_id_map *ids)
{
    swap_hashes(&fragment->names);
    bool imported = db_ok(db) && ph_id_map_import(ids, self->profile, fragment);
    swap_hashes(&fragment->names);
    db_check_decoded(db, imported ? PH_OK : PH_ENOMEM, "");
    if (!imported)
        return;
    foresee_ids(&self->to_stored.names, self->profile->names.count, self->info.names,
                &self->unsaved_names);
    foresee_ids(&self->to_stored.contexts, self->profile->contexts.count, self->info.contexts,
                &self->unsaved_contexts);
    translate(&ids->names, &self->to_stored.names);
    translate(&ids->contexts, &self->to_stored.contexts);
}

static void learn_from_indexes(dictionary_info info, database *db, const ph_profile *fragment,
                               ph_id_map *ids)
{
    const dictionary_info before = info;
    ids->names.count = ids->contexts.count = 0;
    for (size_t i = 0; i < fragment->names.count; i++) {
        const ph_name *name = &fragment->names.items[i];
        uint64_t guid = name->text ? ph_guid_of(name->text, name->length) : name->guid;
        uint32_t id = name_find(db, &info, guid, name->text);
        id = id != PH_NONE ? id : dictionary_add(db, &info, name_entry(name, guid), NULL);
        must(PH_PUSH(&ids->names, id));
    }
    for (size_t i = 0; i < fragment->contexts.count; i++) {
        const ph_context *context = &fragment->contexts.items[i];
        uint32_t parent = ph_id_in(&ids->contexts, context->parent);
        uint32_t function = ids->names.items[context->name];
        uint32_t id = context_find(db, &info, parent, context->site, function);
        id = id != PH_NONE
                 ? id
                 : dictionary_add(db, &info, context_entry(parent, context->site, function), NULL);
        must(PH_PUSH(&ids->contexts, id));
    }
    if (info.names != before.names || info.contexts != before.contexts)
        dictionary_save(db, &info);
}

static bool is_worth_loading(const dictionary_cache *cache, const dictionary_info *info,
                             const ph_profile *fragment)
{
    enum { BYTES_FOR_A_ROW = 100, ROWS_LOADED_IN_ONE_SEARCH = 4, ROWS_OF_A_SHORT_WAIT = 50000 };
    uint64_t rows = (uint64_t)info->names + info->contexts;
    uint64_t searches = fragment->names.count * (1 + (info->names >> INDEX_PART_BITS)) +
                        fragment->contexts.count * (1 + (info->contexts >> INDEX_PART_BITS));
    bool fits = cached_bytes(cache->most_recent) + rows * BYTES_FOR_A_ROW <= cache->budget;
    /* One that stays is loaded only once, which is worth many times the searches. */
    uint64_t gain =
        searches * ROWS_LOADED_IN_ONE_SEARCH * (fits ? 32 : 1) + (fits ? ROWS_OF_A_SHORT_WAIT : 0);
    return gain >= rows;
}

void dictionary_learn(dictionary_cache *cache, database *db, int64_t id, ph_profile *fragment,
                      ph_id_map *ids)
{
    assert(!cache->most_recent ||
           !(cache->most_recent->unsaved_names || cache->most_recent->unsaved_contexts) ||
           cache->most_recent->info.id == id);
    cached_dictionary *self = take(cache, id);
    bool was_cached = self;
    if (!self) {
        dictionary_info info = dictionary_read(db, id);
        if (!db_ok(db))
            return;
        if (!is_worth_loading(cache, &info, fragment) && !unindexed_exist(db, id)) {
            learn_from_indexes(info, db, fragment, ids);
            return;
        }
        self = load(db, info);
    }
    self->last_used = milliseconds_now();
    self->next = cache->most_recent;
    cache->most_recent = self;
    learn_in_memory(self, db, fragment, ids);
    while (!was_cached && self->next && cached_bytes(self) > cache->budget)
        forget_oldest(cache);
}
