#include "daemon/store/load.h"

#include "daemon/store/batch.h"
#include "daemon/store/checksum.h"
#include "daemon/store/schema.h"
#include "daemon/store/sql.h"

/* Stored ids ascend, with holes where unused ones were deleted. */
static ph_status extend(ph_id_list *list, uint64_t stored, uint32_t id)
{
    enum { MOST_IDS = 1 << 28 };
    if (stored >= MOST_IDS)
        return PH_EFORMAT;
    if (id == PH_NONE || !PH_RESERVE(list, stored + 1))
        return PH_ENOMEM;
    while (list->count <= stored)
        list->items[list->count++] = PH_NONE;
    list->items[stored] = id;
    return PH_OK;
}

static ph_status add_context(db_rows *row, ph_profile *profile, ph_id_map *map)
{
    bool is_root = column_is_null(row, 1);
    uint64_t parent = column_count(row, 1);
    uint64_t function = column_count(row, 3);
    uint32_t caller = is_root ? PH_NONE : ph_id_in(&map->contexts, parent);
    uint32_t name = ph_id_in(&map->names, function);
    if ((!is_root && caller == PH_NONE) || name == PH_NONE)
        return PH_EFORMAT;
    uint32_t id = ph_contexts_intern(&profile->contexts, caller, column_count(row, 2), name);
    return extend(&map->contexts, column_count(row, 0), id);
}

static void load_names(database *db, int64_t build, bool respell, ph_profile *profile,
                       ph_id_map *map)
{
    SCOPED db_rows *row =
        db_query(db, "SELECT id, guid, text FROM names WHERE build = ? AND id >= ? ORDER BY id",
                 build, (respell ? 0 : map->names.count));
    while (db_next(row)) {
        ph_cursor text = column_bytes(row, 2);
        size_t length = ph_cursor_left(&text);
        uint32_t id = ph_names_intern_guid(&profile->names, column_count(row, 1),
                                           length ? (const char *)text.at : NULL, length);
        db_check_decoded(db, extend(&map->names, column_count(row, 0), id), "a name");
    }
}

void load_ids(database *db, int64_t build, bool respell, ph_profile *profile, ph_id_map *map)
{
    load_names(db, build, respell, profile, map);
    SCOPED db_rows *row = db_query(db,
                                   "SELECT id, parent, site, function FROM contexts"
                                   " WHERE build = ? AND id >= ? ORDER BY id",
                                   build, map->contexts.count);
    while (db_next(row))
        db_check_decoded(db, add_context(row, profile, map), "a context");
}

bool load_would_hash_a_spelled_name(database *db, int64_t build, const ph_profile *profile,
                                    const ph_id_map *map)
{
    SCOPED db_rows *row =
        db_query(db, "SELECT guid FROM names WHERE build = ? AND id >= ? AND text IS NULL", build,
                 map->names.count);
    while (db_next(row)) {
        uint32_t name = ph_names_find_guid(&profile->names, column_count(row, 0));
        if (name != PH_NONE && profile->names.items[name].text)
            return true;
    }
    return false;
}

void load_symbols(database *db, int64_t build, ph_profile *profile)
{
    SCOPED db_rows *row = db_query(db, "SELECT name FROM symbols WHERE build = ?", build);
    while (db_next(row)) {
        const char *name = column_text(row, 0);
        if (ph_names_intern(&profile->symbols, name, strlen(name)) == PH_NONE)
            db_check_decoded(db, PH_ENOMEM, "a symbol");
    }
}

/* For a row of key, samples and checksum. */
static bool record_is_intact(database *db, db_rows *row)
{
    int64_t found = checksum_of_column(column_integer(row, 0), row, 1);
    return checksum_matches(db, row, 2, found, "a record");
}

/* For a row of seq, ids, samples and checksum. */
static bool delta_is_intact(database *db, db_rows *row)
{
    int64_t of_ids = checksum_of_column(column_integer(row, 0), row, 1);
    return checksum_matches(db, row, 3, checksum_of_column(of_ids, row, 2),
                            "a delta in the journal");
}

static uint64_t load_records(database *db, int64_t window, ph_profile *profile,
                             const ph_id_map *map)
{
    batch records = {.profile = profile, .map = map};
    SCOPED db_rows *row = db_query(db,
                                   "SELECT window_and_context, samples, checksum FROM records"
                                   " WHERE window_and_context BETWEEN ? AND ?",
                                   record_key(window, 0), record_key(window, UINT32_MAX));
    uint64_t bytes = 0;
    while (db_next(row) && record_is_intact(db, row)) {
        ph_cursor versions = column_bytes(row, 1);
        bytes += ph_cursor_left(&versions);
        db_check_decoded(db,
                         batch_add_record(&records, column_count(row, 0) & UINT32_MAX, versions),
                         "a record");
    }
    db_check_decoded(db, batch_finish(&records), "a record");
    return bytes;
}

void load_record(database *db, int64_t window, uint32_t context, ph_profile *profile,
                 const ph_id_map *map)
{
    SCOPED db_rows *row = db_query(db,
                                   "SELECT window_and_context, samples, checksum FROM records"
                                   " WHERE window_and_context = ?",
                                   record_key(window, context));
    if (!db_next(row) || !record_is_intact(db, row))
        return;
    ph_status status =
        ph_merge_variants(profile, map->contexts.items[context], &map->names, column_bytes(row, 1));
    db_check_decoded(db, status, "a record");
}

uint64_t load_deltas(database *db, int64_t window, uint64_t *seq, uint64_t enough_bytes,
                     ph_profile *profile, const ph_id_map *map)
{
    batch deltas = {.profile = profile, .map = map};
    SCOPED db_rows *row = db_query(db,
                                   "SELECT seq, ids, samples, checksum FROM journal"
                                   " WHERE window = ? AND seq > ? ORDER BY seq",
                                   window, *seq);
    uint64_t bytes = 0;
    while (bytes < enough_bytes && db_next(row) && delta_is_intact(db, row)) {
        ph_cursor ids = column_bytes(row, 1);
        ph_cursor samples = column_bytes(row, 2);
        *seq = column_count(row, 0);
        bytes += ph_cursor_left(&ids) + ph_cursor_left(&samples);
        db_check_decoded(db, batch_add_delta(&deltas, ids, samples), "a delta in the journal");
    }
    db_check_decoded(db, batch_finish(&deltas), "a delta in the journal");
    return bytes;
}

uint64_t load_window(database *db, int64_t window, uint64_t folded_seq, ph_profile *profile,
                     const ph_id_map *map)
{
    uint64_t bytes = load_records(db, window, profile, map);
    return bytes + load_deltas(db, window, &folded_seq, UINT64_MAX, profile, map);
}
