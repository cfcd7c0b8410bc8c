/* migrations.c: the steps from each released store format to the next. */
#include "daemon/store/checksum.h"
#include "daemon/store/chunks.h"
#include "daemon/store/record_index.h"
#include "daemon/store/row_checks.h"
#include "daemon/store/schema.h"
#include "daemon/store/symbols.h"

#include <stdlib.h>

extern const unsigned char ph_embedded_format_2_sql[];

/* SQLite would round a count of over 63 bits. */
static void count_at(sqlite3_context *call, int count, sqlite3_value **values)
{
    (void)count;
    const char *text = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_int64(call, text ? (int64_t)strtoull(text, NULL, 10) : 0);
}

/* A damaged record makes its chunk damaged, so that only its window is lost. */
static void write_chunk(database *db, int64_t key, ph_buffer *plain, bool is_sound)
{
    int64_t window = key >> 32;
    uint32_t number = chunk_of((uint32_t)key);
    chunk_write(db, window, number, plain);
    db_run(db, "UPDATE windows SET chunks = chunks + 1 WHERE id = ?", window);
    if (!is_sound)
        db_run(db, "UPDATE chunks SET checksum = ~checksum WHERE window_and_chunk = ?",
               chunk_key(window, number));
    plain->size = 0;
}

static void move_records_into_chunks(database *db)
{
    SCOPED db_rows *row =
        db_query(db, "SELECT window_and_context, samples, checksum FROM records ORDER BY 1");
    ph_buffer plain = {0};
    int64_t last_key = 0;
    bool is_sound = true;
    while (db_next(row)) {
        int64_t key = column_integer(row, 0);
        if (plain.size && key / CHUNK_CONTEXTS != last_key / CHUNK_CONTEXTS) {
            write_chunk(db, last_key, &plain, is_sound);
            is_sound = true;
        }
        is_sound &= checksum_of_column(key, row, 1) == column_integer(row, 2);
        chunk_put_record(&plain, (uint32_t)key, column_bytes(row, 1));
        last_key = key;
    }
    if (plain.size)
        write_chunk(db, last_key, &plain, is_sound);
    ph_buffer_clear(&plain);
}

/* A record that cannot be read has made its chunk damaged, and needs no index. */
static void index_records(database *db)
{
    SCOPED db_rows *window = db_query(db, "SELECT id FROM windows");
    while (db_next(window)) {
        int64_t id = column_integer(window, 0);
        index_batch *batch = index_batch_for(db, id, false);
        SCOPED db_rows *row = db_query(db,
                                       "SELECT window_and_context, samples FROM records WHERE "
                                       "window_and_context BETWEEN ? AND ?",
                                       chunk_key(id, 0), chunk_key(id, UINT32_MAX));
        while (batch && db_next(row))
            index_batch_add(batch, (uint32_t)column_integer(row, 0), column_bytes(row, 1), NULL);
        index_batch_finish(batch);
    }
}

static void move_symbols_into_lists(database *db)
{
    SCOPED db_rows *build = db_query(db, "SELECT DISTINCT build FROM symbols");
    while (db_next(build)) {
        ph_names symbols = {.skip_guids = true};
        SCOPED db_rows *row =
            db_query(db, "SELECT name FROM symbols WHERE build = ?", column_integer(build, 0));
        while (db_next(row))
            must(ph_names_intern(&symbols, column_text(row, 0), strlen(column_text(row, 0))) !=
                 PH_NONE);
        symbols_store(db, column_integer(build, 0), 0, &symbols, &(bool){false});
        ph_names_clear(&symbols);
    }
}

static void to_format_2(database *db)
{
    static const char *const checked_tables[] = {
        "state",        "dictionaries", "builds",   "series",      "windows",   "fragments",
        "symbol_lists", "graphs",       "receipts", "pins",        "snapshots", "pending_deletes",
        "unsealed",     "outbox",       "sent",     "inbox",       "received",  "pieces",
        "set_aside",    "retracted",    "dropped",  "pin_changes", "unremoved", "unindexed",
        "unowned",      "arrivals"};
    db_check(db, sqlite3_create_function(db->handle, "count_at", 1, SQLITE_UTF8, NULL, count_at,
                                         NULL, NULL));
    db_script(db, (const char *)ph_embedded_format_2_sql);
    move_records_into_chunks(db);
    index_records(db);
    move_symbols_into_lists(db);
    db_script(db, "DROP TABLE records; DROP TABLE symbols");
    for (size_t i = 0; i < PH_LENGTH(checked_tables); i++)
        row_checks_add_column(db, checked_tables[i]);
}

const migration store_migrations[] = {to_format_2, NULL};
