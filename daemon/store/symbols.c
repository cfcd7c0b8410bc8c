#include "daemon/store/symbols.h"

#include "daemon/store/compress.h"
#include "daemon/store/sql.h"

#include <xxhash.h>

uint64_t hash_of_symbols(const ph_names *symbols)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < symbols->count; i++)
        hash = XXH3_64bits_withSeed(symbols->items[i].text, symbols->items[i].length, hash);
    return hash ? hash : 1;
}

int64_t symbols_store(database *db, int64_t build, uint64_t hash, const ph_names *symbols,
                      bool *is_new)
{
    int64_t id = (int64_t)db_number(db, "SELECT id FROM symbol_lists WHERE build = ? AND hash = ?",
                                    build, hash);
    *is_new = !id;
    if (id)
        return id;
    ph_buffer plain = {0};
    for (size_t i = 0; i < symbols->count; i++)
        ph_put_bytes(&plain, symbols->items[i].text, symbols->items[i].length + 1);
    ph_buffer stored = {.failed = plain.failed};
    store_compress(db, bytes_of(&plain), &stored);
    db_run(db, "INSERT INTO symbol_lists (build, hash, names) VALUES (?, ?, ?)", build, hash,
           &stored);
    id = db_last_id(db);
    db_run(db, "UPDATE builds SET symbol_lists = symbol_lists + 1 WHERE id = ?", build);
    ph_buffer_clear(&stored);
    ph_buffer_clear(&plain);
    return id;
}

static const char what[] = "a symbol list";

static void load_lists(database *db, db_rows *query, ph_names *into)
{
    ph_buffer plain = {0};
    SCOPED db_rows *row = query;
    while (db_next(row) && db_check_sound(db, column_integer(row, 1), what)) {
        ph_cursor stored = column_bytes(row, 0);
        store_decompress(db, &stored, &plain, what);
        for (ph_cursor in = bytes_of(&plain); ph_cursor_left(&in) && db_ok(db);) {
            size_t length;
            const char *name = ph_get_string(&in, &length);
            if (!name || ph_names_intern(into, name, length) == PH_NONE)
                db_check_decoded(db, name ? PH_ENOMEM : PH_EFORMAT, what);
        }
    }
    ph_buffer_clear(&plain);
}

void symbols_load(database *db, int64_t build, ph_names *into)
{
    if (db_number(db,
                  "SELECT symbol_lists != (SELECT count(*) FROM symbol_lists WHERE build = ?1)"
                  " FROM builds WHERE id = ?1",
                  build))
        db_check_decoded(db, PH_EFORMAT, what);
    load_lists(db,
               db_query(db, "SELECT names, sound FROM checked_symbol_lists WHERE build = ?", build),
               into);
}

void symbols_load_list(database *db, int64_t list, ph_names *into)
{
    load_lists(db, db_query(db, "SELECT names, sound FROM checked_symbol_lists WHERE id = ?", list),
               into);
}

bool symbols_forget_unused(database *db, int64_t build)
{
    db_run(db,
           "DELETE FROM symbol_lists WHERE build = ?1 AND hash != 0 AND NOT EXISTS"
           " (SELECT 1 FROM series s CROSS JOIN windows w CROSS JOIN fragments f"
           "  WHERE s.build = ?1 AND w.series = s.id AND f.window = w.id"
           "  AND f.symbol_list = symbol_lists.id AND f.symbol_list != 0)",
           build);
    uint64_t deleted = db_changes(db);
    if (deleted)
        db_run(db, "UPDATE builds SET symbol_lists = symbol_lists - ? WHERE id = ?", deleted,
               build);
    return deleted;
}
