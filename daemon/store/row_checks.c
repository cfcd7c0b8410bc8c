#include "daemon/store/row_checks.h"

#include "common/memory.h"
#include "daemon/store/sql.h"

#include <stdlib.h>
#include <xxhash.h>

/* It has 32 bits and a sign, which SQLite stores in four bytes. */
static void checksum_of_values(sqlite3_context *call, int count, sqlite3_value **values)
{
    uint64_t hash = 0;
    for (int i = 0; i < count; i++) {
        int type = sqlite3_value_type(values[i]);
        if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
            const void *bytes = sqlite3_value_blob(values[i]);
            hash = XXH3_64bits_withSeed(bytes, (size_t)sqlite3_value_bytes(values[i]),
                                        hash + (uint64_t)type);
        } else {
            int64_t number = sqlite3_value_int64(values[i]);
            hash = XXH3_64bits_withSeed(&number, sizeof number, hash + (uint64_t)type);
        }
    }
    sqlite3_result_int(call, (int32_t)(uint32_t)hash);
}

void row_checks_define_function(database *db)
{
    db_check(db, sqlite3_create_function(db->handle, "checksum_of", -1,
                                         SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                                         checksum_of_values, NULL, NULL));
}

void row_checks_visit_tables(database *db, void (*visit)(void *closure, const char *table),
                             void *closure)
{
    ph_buffer names = {0};
    {
        SCOPED db_rows *row = db_query(
            db,
            "SELECT name FROM main.sqlite_schema WHERE type = 'table' AND instr(sql, 'row_check')");
        while (db_next(row))
            ph_put_bytes(&names, column_text(row, 0), strlen(column_text(row, 0)) + 1);
    }
    must(!names.failed);
    for (size_t at = 0; at < names.size; at += strlen((char *)names.data + at) + 1)
        visit(closure, (char *)names.data + at);
    ph_buffer_clear(&names);
}

/* Joins what `pattern`, with @ for a column's name, makes of the checked columns or of the key's.
 * Returns a string to free(). */
static char *list_columns(database *db, const char *table, const char *pattern, const char *joint,
                          bool only_key)
{
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT ifnull(group_concat(replace(?2, '@', '\"' || name || '\"'), ?3), "
                 "replace(?2, '@', 'rowid'))"
                 " FROM pragma_table_info(?1) WHERE name != 'row_check' AND (pk OR NOT ?4)",
                 table, pattern, joint, (int64_t)only_key);
    return must_have(strdup(db_next(row) ? column_text(row, 0) : ""));
}

static void run_and_free(database *db, char *sql)
{
    db_script(db, sql);
    free(sql);
}

static void add_view(void *db, const char *table)
{
    char *columns = list_columns(db, table, "@", ", ", false);
    char *key = list_columns(db, table, "quote(@)", " || ', ' || ", true);
    run_and_free(
        db,
        ph_sprintf(
            "CREATE TEMP VIEW \"checked_%s\" AS SELECT *, row_check IS checksum_of(%s) AS sound,"
            " %s AS row_key FROM \"%s\"",
            table, columns, key, table));
    free(key);
    free(columns);
}

void row_checks_add_views(database *db)
{
    row_checks_visit_tables(db, add_view, db);
}

static void add_triggers(void *db, const char *table)
{
    if (strcmp(table, "names") == 0 || strcmp(table, "contexts") == 0)
        return;
    char *columns = list_columns(db, table, "@", ", ", false);
    char *before = list_columns(db, table, "OLD.@", ", ", false);
    char *same_row = list_columns(db, table, "@ = NEW.@", " AND ", true);
    if (strcmp(table, "fragments") != 0 && strcmp(table, "receipts") != 0)
        run_and_free(db, ph_sprintf("CREATE TEMP TRIGGER \"insert_%s\" AFTER INSERT ON \"%s\""
                                    " WHEN NEW.row_check IS NULL BEGIN UPDATE \"%s\""
                                    " SET row_check = checksum_of(%s) WHERE %s; END",
                                    table, table, table, columns, same_row));
    run_and_free(db, ph_sprintf("CREATE TEMP TRIGGER \"update_%s\" AFTER UPDATE OF %s ON \"%s\""
                                " BEGIN UPDATE \"%s\" SET row_check = row_check - checksum_of(%s) "
                                "+ checksum_of(%s) WHERE %s; END",
                                table, columns, table, table, before, columns, same_row));
    free(same_row);
    free(before);
    free(columns);
}

void row_checks_add_triggers(database *db)
{
    row_checks_visit_tables(db, add_triggers, db);
}

void row_checks_add_column(database *db, const char *table)
{
    char *columns = list_columns(db, table, "@", ", ", false);
    run_and_free(
        db, ph_sprintf(
                "ALTER TABLE %s ADD row_check INTEGER; UPDATE %s SET row_check = checksum_of(%s)",
                table, table, columns));
    free(columns);
}
