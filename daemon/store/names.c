#include "daemon/store/names.h"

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

unsigned sorts_of_names(const ph_names *names)
{
    unsigned sorts = 0;
    for (size_t i = 0; i < names->count; i++)
        sorts |= names->items[i].text ? SPELLED_NAMES : HASHED_NAMES;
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

uint32_t name_add(database *db, dictionary_info *into, uint64_t guid, const char *text)
{
    ADD_ROW(db, "names VALUES (?1, ?2, ?3, ?4, checksum_of(?1, ?2, ?3, ?4))", into->id, into->names,
            guid, text);
    into->sorts |= text ? SPELLED_NAMES : HASHED_NAMES;
    return into->names++;
}

uint32_t context_add(database *db, dictionary_info *into, uint32_t parent, ph_location site,
                     uint32_t function)
{
    assert((parent == PH_NONE || parent < into->contexts) && function < into->names);
    ADD_ROW(db, "contexts VALUES (?1, ?2, ?3, ?4, ?5, checksum_of(?1, ?2, ?3, ?4, ?5))", into->id,
            into->contexts, id_or_null(parent), site, function);
    return into->contexts++;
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

static bool is_usable(database *db, const db_rows *row, int column, const char *what)
{
    if (!column_integer(row, column) && !db->skipped_row.code)
        fail(&db->skipped_row, FAIL_DAMAGED, "the store is damaged: %s does not match its checksum",
             what);
    return column_integer(row, column);
}

static void load_names(database *db, const dictionary_info *from, load_options options,
                       ph_names *names, ph_id_list *map)
{
    size_t known = extend(db, map, from->names);
    SCOPED db_rows *row = db_query(db,
                                   "SELECT id, guid, text, sound FROM checked_names"
                                   " WHERE dictionary = ? AND id >= ? AND id < ? ORDER BY id",
                                   from->id, known, from->names);
    while (db_next(row)) {
        if (!is_usable(db, row, 3, "a name"))
            continue;
        uint64_t stored = column_count(row, 0);
        uint64_t guid = column_count(row, 1);
        ph_cursor text = column_bytes(row, 2);
        size_t length = !options.may_spell || options.may_spell[stored] ? ph_cursor_left(&text) : 0;
        map->items[stored] = ph_names_intern_guid(
            names, !length && options.keeps_hashes_apart ? guid_kept_apart(guid) : guid,
            length ? (const char *)text.at : NULL, length);
        db_check_decoded(db, map->items[stored] == PH_NONE ? PH_ENOMEM : PH_OK, "");
    }
}

void load_ids(database *db, const dictionary_info *from, load_options options, ph_profile *profile,
              ph_id_map *map)
{
    load_names(db, from, options, &profile->names, &map->names);
    size_t known = extend(db, &map->contexts, from->contexts);
    SCOPED db_rows *row = db_query(db,
                                   "SELECT id, parent, site, function, sound FROM checked_contexts"
                                   " WHERE dictionary = ? AND id >= ? AND id < ? ORDER BY id",
                                   from->id, known, from->contexts);
    while (db_next(row)) {
        bool is_root = column_is_null(row, 1);
        uint32_t caller = is_root ? PH_NONE : ph_id_in(&map->contexts, column_count(row, 1));
        uint32_t name = ph_id_in(&map->names, column_count(row, 3));
        if (!is_usable(db, row, 4, "a context") || (!is_root && caller == PH_NONE) ||
            name == PH_NONE)
            continue;
        uint32_t id = ph_contexts_intern(&profile->contexts, caller, column_count(row, 2), name);
        map->contexts.items[column_count(row, 0)] = id;
        db_check_decoded(db, id == PH_NONE ? PH_ENOMEM : PH_OK, "");
    }
}

bool load_would_hash_a_spelled_name(database *db, int64_t dictionary, const ph_profile *profile,
                                    const ph_id_map *map)
{
    SCOPED db_rows *row =
        db_query(db, "SELECT guid FROM names WHERE dictionary = ? AND id >= ? AND text IS NULL",
                 dictionary, map->names.count);
    while (db_next(row)) {
        uint32_t name = ph_names_find_guid(&profile->names, column_count(row, 0));
        if (name != PH_NONE && profile->names.items[name].text)
            return true;
    }
    return false;
}
