#include "daemon/store/sources.h"

#include "base/digest.h"
#include "common/memory.h"
#include "daemon/store/compress.h"
#include "daemon/store/sql.h"
#include "source/join.h"

#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

#define WHAT "a source map"

static uint64_t hash_of_lines(const ph_id_list *lines)
{
    return XXH3_64bits(lines->items, lines->count * sizeof *lines->items);
}

static void index_part(database *db, int64_t id, const ph_source_map *part)
{
    for (size_t i = 0; i < part->functions.count; i++) {
        const ph_source_function *function = &part->functions.items[i];
        db_run(db,
               "INSERT INTO source_functions (guid, part, first_line, last_line, digest, row_check)"
               " VALUES (?1, ?2, ?3, ?4, ?5, checksum_of(?1, ?2, ?3, ?4, ?5))",
               function->guid, id, function->first_line, function->last_line,
               ph_source_function_digest(part, function));
    }
}

typedef struct {
    database *db;
    const char *profile;
    int64_t map;
} part_storer;

static bool store_part(void *closure, const ph_source_map *part)
{
    const part_storer *self = closure;
    database *db = self->db;
    ph_buffer plain = {0}, packed = {0};
    ph_source_map_put(&plain, part);
    db_check_decoded(db, plain.failed ? PH_ENOMEM : PH_OK, WHAT);
    uint8_t hash[SHA256_DIGEST_SIZE];
    struct sha256_ctx hasher;
    sha256_init(&hasher);
    sha256_update(&hasher, plain.size, bytes_of(&plain).at);
    ph_sha256_digest(&hasher, hash);
    int64_t id = (int64_t)db_number(
        db, "SELECT id FROM checked_source_parts WHERE profile = ? AND hash = ? AND sound",
        self->profile, db_blob(hash, sizeof hash));
    if (!id) {
        const ph_source_file *file = part->files.count ? part->files.items : NULL;
        store_compress(db, bytes_of(&plain), &packed);
        db_run(db,
               "INSERT INTO source_parts (profile, hash, path, lines_hash, content)"
               " VALUES (?, ?, ?, ?, ?)",
               self->profile, db_blob(hash, sizeof hash), file ? file->path : "",
               file ? hash_of_lines(&file->lines) : 0, &packed);
        id = db_last_id(db);
        index_part(db, id, part);
    }
    db_run(db, "INSERT INTO source_uses (map, part) VALUES (?, ?)", self->map, id);
    ph_buffer_clear(&packed);
    ph_buffer_clear(&plain);
    return db_ok(db);
}

static void remove_map(database *db, uint64_t map)
{
    db_run(db, "DELETE FROM source_uses WHERE map = ?", map);
    db_run(db, "DELETE FROM source_maps WHERE id = ?", map);
}

void sources_store(database *db, source_owner owner, const char *binary, const ph_source_map *map,
                   int64_t time_ms)
{
    uint64_t old =
        db_number(db, "SELECT id FROM source_maps WHERE profile = ? AND build = ? AND binary = ?",
                  owner.profile, owner.build, binary);
    if (db_number(db, "SELECT time_ms > ? AND sound FROM checked_source_maps WHERE id = ?", time_ms,
                  old))
        return;
    remove_map(db, old);
    db_run(db, "INSERT INTO source_maps (profile, build, binary, time_ms) VALUES (?, ?, ?, ?)",
           owner.profile, owner.build, binary, time_ms);
    part_storer storer = {db, owner.profile, db_last_id(db)};
    if (!ph_source_map_split(map, store_part, &storer) && db_ok(db))
        db_check_decoded(db, PH_ENOMEM, WHAT);
}

source_binaries sources_binaries(database *db, source_owner owner)
{
    source_binaries binaries = {0};
    SCOPED db_rows *row = db_query(db,
                                   "SELECT binary FROM checked_source_maps"
                                   " WHERE profile = ? AND build = ? AND sound ORDER BY binary",
                                   owner.profile, owner.build);
    while (db_next(row))
        PH_APPEND(&binaries, must_have(strdup(column_text(row, 0))));
    return binaries;
}

void source_binaries_clear(source_binaries *binaries)
{
    for (size_t i = 0; i < binaries->count; i++)
        free(binaries->items[i]);
    free((void *)binaries->items);
}

bool sources_exist(database *db, source_owner owner)
{
    return db_number(db, "SELECT 1 FROM source_maps WHERE profile = ? AND build = ?", owner.profile,
                     owner.build);
}

char *sources_find_conflict(database *db, source_owner owner)
{
    SCOPED db_rows *row = db_query(db,
                                   "SELECT p.path FROM source_maps m"
                                   " CROSS JOIN source_uses u ON u.map = m.id"
                                   " CROSS JOIN source_parts p ON p.id = u.part"
                                   " WHERE m.profile = ? AND m.build = ?"
                                   " GROUP BY p.path HAVING count(DISTINCT p.lines_hash) > 1",
                                   owner.profile, owner.build);
    return db_next(row) ? must_have(strdup(column_text(row, 0))) : NULL;
}

char *sources_find_difference(database *db, source_owner owner, const char *other_build)
{
    SCOPED db_rows *row = db_query(db,
                                   "SELECT p.path FROM source_maps m"
                                   " CROSS JOIN source_uses u ON u.map = m.id"
                                   " CROSS JOIN source_parts p ON p.id = u.part"
                                   " WHERE m.profile = ? AND m.build IN (?, ?)"
                                   " GROUP BY p.path HAVING count(DISTINCT p.lines_hash) > 1"
                                   " AND count(DISTINCT m.build) > 1",
                                   owner.profile, owner.build, other_build);
    return db_next(row) ? must_have(strdup(column_text(row, 0))) : NULL;
}

static bool read_part(database *db, int64_t id, ph_source_map *out)
{
    *out = (ph_source_map){0};
    SCOPED db_rows *row =
        db_query(db, "SELECT content, sound FROM checked_source_parts WHERE id = ?", id);
    bool is_sound = db_next(row) && column_integer(row, 1);
    ph_buffer plain = {0};
    if (db_ok(db) && db_check_sound(db, is_sound, WHAT) &&
        store_decompress_rest(db, column_bytes(row, 0), &plain, WHAT))
        db_check_decoded(db, ph_source_map_read(bytes_of(&plain), out, NULL), WHAT);
    ph_buffer_clear(&plain);
    return db_ok(db);
}

static bool part_is_wanted(database *db, int64_t part, const ph_names *wanted)
{
    SCOPED db_rows *row =
        db_query(db, "SELECT guid, sound FROM checked_source_functions WHERE part = ?", part);
    while (db_next(row))
        if (!column_integer(row, 1) || ph_names_find_guid(wanted, column_count(row, 0)) != PH_NONE)
            return true;
    return false;
}

void sources_load(database *db, source_owner owner, const ph_names *wanted, ph_source_map *out)
{
    *out = (ph_source_map){0};
    /* In an order that all replicas share. */
    SCOPED db_rows *row = db_query(db,
                                   "SELECT u.part, m.sound AND u.sound FROM checked_source_maps m"
                                   " CROSS JOIN checked_source_uses u ON u.map = m.id"
                                   " LEFT JOIN source_parts p ON p.id = u.part"
                                   " WHERE m.profile = ? AND m.build = ?"
                                   " ORDER BY m.time_ms DESC, m.binary, p.path",
                                   owner.profile, owner.build);
    while (db_next(row) && db_check_sound(db, column_integer(row, 1), WHAT)) {
        ph_source_map part = {0};
        if (part_is_wanted(db, column_integer(row, 0), wanted) &&
            read_part(db, column_integer(row, 0), &part) && !ph_source_map_join(out, &part, wanted))
            db_check_decoded(db, PH_ENOMEM, WHAT);
        ph_source_map_clear(&part);
    }
}

bool sources_find(database *db, source_owner owner, uint64_t guid, source_place *out)
{
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT p.path, f.first_line, f.digest, f.sound, f.last_line FROM source_maps m"
                 " CROSS JOIN checked_source_functions f ON f.guid = ?3"
                 " CROSS JOIN source_uses u ON u.map = m.id AND u.part = f.part"
                 " CROSS JOIN source_parts p ON p.id = f.part"
                 " WHERE m.profile = ?1 AND m.build = ?2 ORDER BY m.binary",
                 owner.profile, owner.build, guid);
    bool found = false;
    while (db_next(row)) {
        const char *path = column_text(row, 0);
        uint32_t first_line = (uint32_t)column_count(row, 1);
        if (!column_integer(row, 3) || !ph_source_path_is_valid(path) ||
            (found && (out->first_line != first_line || strcmp(out->path, path) != 0)))
            return false;
        snprintf(out->path, sizeof out->path, "%s", path);
        out->first_line = first_line;
        out->last_line = (uint32_t)column_count(row, 4);
        out->digest = (uint32_t)column_count(row, 2);
        found = true;
    }
    return found;
}

void sources_remove_of_build(database *db, uint64_t build)
{
    for (uint64_t map; (map = db_number(db,
                                        "SELECT m.id FROM builds b JOIN source_maps m"
                                        " ON m.profile = b.profile AND m.build = b.name"
                                        " WHERE b.id = ?",
                                        build));)
        remove_map(db, map);
}

static bool forget_unused_parts(database *db)
{
    enum { STEP_PARTS = 64 };
    int64_t unused[STEP_PARTS];
    size_t count = 0;
    SCOPED db_rows *row =
        db_query(db, "SELECT id FROM source_parts p"
                     " WHERE NOT EXISTS (SELECT 1 FROM source_uses WHERE part = p.id)");
    while (count < STEP_PARTS && db_next(row))
        unused[count++] = column_integer(row, 0);
    db_rewind(row);
    for (size_t i = 0; i < count; i++) {
        db_run(db, "DELETE FROM source_functions WHERE part = ?", unused[i]);
        db_run(db, "DELETE FROM source_parts WHERE id = ?", unused[i]);
    }
    return count;
}

bool sources_forget(database *db, int64_t before)
{
    uint64_t map = db_number(db,
                             "SELECT id FROM source_maps m WHERE time_ms / 1000 < ? AND NOT EXISTS"
                             " (SELECT 1 FROM builds WHERE profile = m.profile AND name = m.build)",
                             before);
    if (map)
        remove_map(db, map);
    return map || forget_unused_parts(db);
}

void sources_check_part(database *db, int64_t part)
{
    ph_source_map map;
    if (!read_part(db, part, &map))
        return;
    size_t indexed = 0;
    bool agrees = true;
    SCOPED db_rows *row =
        db_query(db, "SELECT guid, first_line FROM source_functions WHERE part = ?", part);
    for (; db_next(row); indexed++) {
        const ph_source_function *function = ph_source_map_find(&map, column_count(row, 0));
        agrees &= function && function->first_line == column_count(row, 1);
    }
    if (db_ok(db) && (!agrees || indexed != map.functions.count))
        fail(&db->why, FAIL_DAMAGED, "its index does not match its functions");
    ph_source_map_clear(&map);
}
