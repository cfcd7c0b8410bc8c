#include "daemon/store/names.h"

#include "addresses/records.h"
#include "daemon/store/sql.h"

#include <assert.h>

dictionary_info dictionary_read(database *db, int64_t id)
{
    SCOPED db_rows *row = db_query(
        db, "SELECT names, contexts, sorts, sound FROM checked_dictionaries WHERE id = ?", id);
    if (!db_check_sound(db, db_next(row) && column_integer(row, 3), "a build's dictionary"))
        return (dictionary_info){.id = id};
    return (dictionary_info){id, (uint32_t)column_count(row, 0), (uint32_t)column_count(row, 1),
                             (unsigned)column_count(row, 2)};
}

/* Every answer loads its build's whole dictionary, so one that has doubled since it was first
 * shared is left to the builds that have it. */
int64_t dictionary_for_new_build(database *db, const char *profile, unsigned sorts)
{
    int64_t id = (int64_t)db_number(
        db,
        "SELECT id FROM checked_dictionaries WHERE id = (SELECT max(dictionary) FROM builds WHERE "
        "profile = ?)"
        " AND sound AND sorts | ?2 = ?2 AND (shared_at = 0 OR names + contexts <= 2 * shared_at)",
        profile, sorts);
    if (id) {
        db_run(
            db,
            "UPDATE dictionaries SET shared_at = names + contexts WHERE id = ? AND shared_at = 0",
            id);
        return id;
    }
    db_run(db, "INSERT INTO dictionaries DEFAULT VALUES");
    return db_last_id(db);
}

static unsigned sort_of_name(const char *text)
{
    if (!text)
        return HASHED_NAMES;
    return ph_is_address_name(&(ph_name){.text = text}) ? 0 : SPELLED_NAMES;
}

unsigned sorts_of_names(const ph_names *names)
{
    unsigned sorts = 0;
    for (size_t i = 0; i < names->count; i++)
        sorts |= sort_of_name(names->items[i].text);
    return sorts;
}

static db_value id_or_null(uint32_t id)
{
    return db_integer_or_null(id == PH_NONE ? -1 : (int64_t)id);
}

/* Only a row whose id is damaged can be in the way. REPLACE alone would do, but it needs a
 * statement journal, which is slow inside a savepoint. */
#define ADD_ROW(db, into, ...)                                                                     \
    do {                                                                                           \
        db_run(db, "INSERT OR IGNORE INTO " into, __VA_ARGS__);                                    \
        if (!db_changes(db))                                                                       \
            db_run(db, "REPLACE INTO " into, __VA_ARGS__);                                         \
    } while (0)

static void add_row(void *closure, int64_t dictionary, const dictionary_entry *entry)
{
    database *db = closure;
    if (entry->is_context)
        ADD_ROW(db, "contexts VALUES (?1, ?2, ?3, ?4, ?5, checksum_of(?1, ?2, ?3, ?4, ?5))",
                dictionary, entry->id, id_or_null(entry->parent), entry->site, entry->function);
    else
        ADD_ROW(db, "names VALUES (?1, ?2, ?3, ?4, checksum_of(?1, ?2, ?3, ?4))", dictionary,
                entry->id, entry->guid, entry->text);
}

uint32_t dictionary_add(database *db, dictionary_info *into, dictionary_entry entry,
                        unindexed_writer *batches)
{
    assert(!entry.is_context || entry.function < into->names);
    assert(!entry.is_context || entry.parent == PH_NONE || entry.parent < into->contexts);
    entry.id = entry.is_context ? into->contexts++ : into->names++;
    if (!entry.is_context)
        into->sorts |= sort_of_name(entry.text);
    if (batches)
        unindexed_add(batches, &entry);
    else
        add_row(db, into->id, &entry);
    return entry.id;
}

bool dictionaries_index_some(database *db)
{
    return unindexed_take(db, add_row, db);
}

void dictionary_save(database *db, const dictionary_info *info)
{
    db_run(db, "UPDATE dictionaries SET names = ?, contexts = ?, sorts = ? WHERE id = ?",
           info->names, info->contexts, info->sorts, info->id);
}

uint32_t name_find(database *db, const dictionary_info *in, uint64_t guid, bool is_spelled)
{
    for (uint32_t part = 0; part <= in->names >> INDEX_PART_BITS; part++) {
        SCOPED db_rows *row = db_query(
            db,
            "SELECT id FROM checked_names WHERE dictionary = ? AND " INDEX_PART " = ? AND guid = ?"
            " AND (text NOT NULL) = ? AND sound",
            in->id, part, guid, (int64_t)is_spelled);
        if (db_next(row))
            return (uint32_t)column_count(row, 0);
    }
    return PH_NONE;
}

uint32_t context_find(database *db, const dictionary_info *in, uint32_t parent, ph_location site,
                      uint32_t function)
{
    for (uint32_t part = 0; part <= in->contexts >> INDEX_PART_BITS; part++) {
        SCOPED db_rows *row =
            db_query(db,
                     "SELECT id FROM checked_contexts WHERE dictionary = ? AND " INDEX_PART
                     " = ? AND function = ?"
                     " AND parent IS ? AND site = ? AND sound",
                     in->id, part, function, id_or_null(parent), site);
        if (db_next(row))
            return (uint32_t)column_count(row, 0);
    }
    return PH_NONE;
}

/* Returns the count before. */
static size_t extend(database *db, ph_id_list *list, size_t count)
{
    size_t known = list->count;
    db_check_decoded(db, PH_RESERVE(list, count) ? PH_OK : PH_ENOMEM, "");
    while (db_ok(db) && list->count < count)
        list->items[list->count++] = PH_NONE;
    return known;
}

typedef struct {
    database *db;
    load_options options;
    ph_profile *profile;
    ph_id_map *map;
} id_loader;

static void load_name(void *closure, int64_t dictionary, const dictionary_entry *name)
{
    (void)dictionary;
    id_loader *self = closure;
    if (name->id >= self->map->names.count)
        return;
    const ph_name stored = {name->length ? name->text : NULL, .length = (uint32_t)name->length};
    if (self->options.wants && !self->options.wants(self->options.closure, &stored)) {
        self->map->names.items[name->id] = PH_SKIPPED;
        return;
    }
    const bool *may_spell = self->options.may_spell;
    size_t length = !may_spell || may_spell[name->id] ? name->length : 0;
    bool is_apart = !length && self->options.keeps_hashes_apart;
    uint32_t id = ph_names_intern_guid(&self->profile->names,
                                       is_apart ? guid_kept_apart(name->guid) : name->guid,
                                       length ? name->text : NULL, length);
    self->map->names.items[name->id] = id;
    db_check_decoded(self->db, id == PH_NONE ? PH_ENOMEM : PH_OK, "");
}

static void load_context(void *closure, int64_t dictionary, const dictionary_entry *context)
{
    (void)dictionary;
    id_loader *self = closure;
    ph_id_list *contexts = &self->map->contexts;
    uint32_t caller = ph_id_in(contexts, context->parent);
    uint32_t name = ph_id_in(&self->map->names, context->function);
    if (context->id >= contexts->count || (context->parent != PH_NONE && caller == PH_NONE) ||
        name == PH_NONE)
        return;
    uint32_t id = name == PH_SKIPPED || caller == PH_SKIPPED
                      ? PH_SKIPPED
                      : ph_contexts_intern(&self->profile->contexts, caller, context->site, name);
    contexts->items[context->id] = id;
    db_check_decoded(self->db, id == PH_NONE ? PH_ENOMEM : PH_OK, "");
}

static void load_names(id_loader *self, const dictionary_info *from)
{
    database *db = self->db;
    size_t known = extend(db, &self->map->names, from->names);
    SCOPED db_rows *row = db_query(db,
                                   "SELECT id, guid, text, sound FROM checked_names"
                                   " WHERE dictionary = ? AND id >= ? AND id < ? ORDER BY id",
                                   from->id, known, from->names);
    while (db_next(row)) {
        const char *text = column_text(row, 2);
        if (db_skip_unless_sound(db, column_integer(row, 3), "a name"))
            load_name(self, from->id,
                      &(dictionary_entry){.id = (uint32_t)column_count(row, 0),
                                          .guid = column_count(row, 1),
                                          .text = text,
                                          .length = strlen(text)});
    }
    unindexed_visit(db, from->id, false, (uint32_t)known, load_name, self);
}

static void load_contexts(id_loader *self, const dictionary_info *from)
{
    database *db = self->db;
    size_t known = extend(db, &self->map->contexts, from->contexts);
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT id, ifnull(parent, -1), site, function, sound FROM checked_contexts"
                 " WHERE dictionary = ? AND id >= ? AND id < ? ORDER BY id",
                 from->id, known, from->contexts);
    while (db_next(row)) {
        if (db_skip_unless_sound(db, column_integer(row, 4), "a context"))
            load_context(self, from->id,
                         &(dictionary_entry){.id = (uint32_t)column_count(row, 0),
                                             .parent = (uint32_t)column_count(row, 1),
                                             .site = column_count(row, 2),
                                             .function = (uint32_t)column_count(row, 3)});
    }
    unindexed_visit(db, from->id, true, (uint32_t)known, load_context, self);
}

void load_ids(database *db, const dictionary_info *from, load_options options, ph_profile *profile,
              ph_id_map *map)
{
    id_loader loader = {db, options, profile, map};
    load_names(&loader, from);
    load_contexts(&loader, from);
}

typedef struct {
    const ph_names *names;
    bool is_found;
} spelling_search;

static void look_for_spelling(void *closure, int64_t dictionary, const dictionary_entry *name)
{
    (void)dictionary;
    spelling_search *self = closure;
    uint32_t id = name->text ? PH_NONE : ph_names_find_guid(self->names, name->guid);
    self->is_found |= id != PH_NONE && self->names->items[id].text;
}

bool load_would_hash_a_spelled_name(database *db, int64_t dictionary, const ph_profile *profile,
                                    const ph_id_map *map)
{
    SCOPED db_rows *row =
        db_query(db, "SELECT guid FROM names WHERE dictionary = ? AND id >= ? AND text IS NULL",
                 dictionary, map->names.count);
    spelling_search search = {.names = &profile->names};
    while (!search.is_found && db_next(row))
        look_for_spelling(&search, dictionary, &(dictionary_entry){.guid = column_count(row, 0)});
    unindexed_visit(db, dictionary, false, (uint32_t)map->names.count, look_for_spelling, &search);
    return search.is_found;
}
