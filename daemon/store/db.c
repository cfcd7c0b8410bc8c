#include "daemon/store/db.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

static void check(database *db, int result)
{
    if (result == SQLITE_OK || !db_ok(db))
        return;
    const char *cause = db->handle ? sqlite3_errmsg(db->handle) : sqlite3_errstr(result);
    int system = result == SQLITE_IOERR ? sqlite3_system_errno(db->handle) : 0;
    if (result == SQLITE_FULL || system == ENOSPC || system == EDQUOT)
        fail(&db->why, FAIL_DISK_FULL, "the store's disk is full");
    else if (result == SQLITE_BUSY || result == SQLITE_NOMEM)
        fail(&db->why, FAIL_BUSY, "the store is busy: %s", cause);
    else if (result == SQLITE_TOOBIG)
        fail(&db->why, FAIL_TOO_LARGE, "the samples are too large for one row of the store");
    else
        fail(&db->why, FAIL_INTERNAL, "the store failed: %s%s%s", cause, system ? ": " : "",
             system ? strerror(system) : "");
}

bool db_open(database *db, bool writable)
{
    int mode = writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    check(db, sqlite3_open_v2(db->path, &db->handle, mode | SQLITE_OPEN_NOMUTEX, NULL));
    if (db_ok(db))
        sqlite3_busy_timeout(db->handle, BUSY_MILLISECONDS);
    /* What readers fetch is cached in views, so they need few pages of their own. */
    db_script(db, writable ? "PRAGMA cache_size = -4096" : "PRAGMA cache_size = -256");
    return db_ok(db);
}

void db_close(database *db)
{
    for (size_t i = 0; i < db->statements.count; i++)
        sqlite3_finalize(db->statements.items[i].statement);
    free(db->statements.items);
    sqlite3_close(db->handle);
    *db = (database){.path = db->path, .why = db->why, .visible_profiles = db->visible_profiles};
}

void db_script(database *db, const char *sql)
{
    if (db_ok(db))
        check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

void db_begin_reading(database *db)
{
    if (!db->handle && !db_open(db, false))
        db_close(db);
    db_run(db, "BEGIN", "");
}

void db_begin_writing(database *db)
{
    db_run(db, "BEGIN IMMEDIATE", "");
}

bool db_finish(database *db, failure *why)
{
    for (size_t i = 0; i < db->statements.count; i++)
        sqlite3_reset(db->statements.items[i].statement);
    db_run(db, "COMMIT", "");
    if (db_ok(db))
        return true;
    /* After some errors SQLite has already rolled back. */
    if (db->handle && !sqlite3_get_autocommit(db->handle))
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    *why = db->why;
    db->why.code = FAIL_NONE;
    return false;
}

static sqlite3_stmt *prepare(database *db, const char *sql)
{
    for (size_t i = 0; i < db->statements.count; i++) {
        if (db->statements.items[i].sql == sql) {
            sqlite3_reset(db->statements.items[i].statement);
            return db->statements.items[i].statement;
        }
    }
    sqlite3_stmt *statement = NULL;
    check(db, sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL));
    if (statement)
        must(PH_PUSH(&db->statements, (prepared){sql, statement}));
    return statement;
}

static int bind_buffer(sqlite3_stmt *statement, int index, const ph_buffer *buffer)
{
    if (buffer->failed)
        return SQLITE_NOMEM;
    const void *data = buffer->size ? (const void *)buffer->data : "";
    return sqlite3_bind_blob64(statement, index, data, buffer->size, SQLITE_STATIC);
}

sqlite3_stmt *db_query(database *db, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = db_ok(db) ? prepare(db, sql) : NULL;
    va_list args;
    va_start(args, types);
    for (int index = 1; statement && *types; types++, index++) {
        if (*types == 't') {
            const char *text = va_arg(args, const char *);
            check(db, sqlite3_bind_text(statement, index, text, -1, SQLITE_STATIC));
        } else if (*types == 'b') {
            check(db, bind_buffer(statement, index, va_arg(args, const ph_buffer *)));
        } else {
            int64_t number = va_arg(args, int64_t);
            check(db, *types == 'n' && number == -1 ? sqlite3_bind_null(statement, index)
                                                    : sqlite3_bind_int64(statement, index, number));
        }
    }
    va_end(args);
    return statement;
}

bool db_row(database *db, sqlite3_stmt *statement)
{
    if (!db_ok(db))
        return false;
    int result = sqlite3_step(statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        check(db, result);
    return result == SQLITE_ROW;
}

uint64_t db_first_number(database *db, sqlite3_stmt *statement)
{
    uint64_t number = db_row(db, statement) ? column_count(statement, 0) : 0;
    sqlite3_reset(statement);
    return number;
}

void db_check_decoded(database *db, ph_status status, const char *what)
{
    if (status == PH_OK || !db_ok(db))
        return;
    if (status == PH_ENOMEM)
        fail(&db->why, FAIL_BUSY, "out of memory");
    else
        fail(&db->why, FAIL_INTERNAL, "the store is damaged: %s cannot be read", what);
}

const char *column_text(sqlite3_stmt *row, int column)
{
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}

ph_cursor column_bytes(sqlite3_stmt *row, int column)
{
    const void *data = sqlite3_column_blob(row, column);
    return ph_cursor_over(data, data ? (size_t)sqlite3_column_bytes(row, column) : 0);
}
