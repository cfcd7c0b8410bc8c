#include "daemon/store/db.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

void db_check(database *db, int result)
{
    if (result == SQLITE_OK || !db_ok(db))
        return;
    /* sqlite3_system_errno() misses the failures of commits and checkpoints. */
    int system = result == SQLITE_IOERR ? errno : 0;
    const char *cause = db->handle ? sqlite3_errmsg(db->handle) : sqlite3_errstr(result);
    if (result == SQLITE_FULL || db_failure_of(system) == FAIL_DISK_FULL)
        fail(&db->why, FAIL_DISK_FULL, "the store's disk is full");
    else if (result == SQLITE_BUSY || result == SQLITE_NOMEM)
        fail(&db->why, FAIL_BUSY, "the store is busy: %s", cause);
    else if (result == SQLITE_CORRUPT)
        fail(&db->why, FAIL_INTERNAL, "the store is damaged: %s", cause);
    else if (result == SQLITE_TOOBIG)
        fail(&db->why, FAIL_TOO_LARGE, "the samples are too large for one row of the store");
    else
        fail(&db->why, FAIL_INTERNAL, "the store failed: %s%s%s", cause, system ? ": " : "",
             system ? strerror(system) : "");
}

failure_code db_failure_of(int system_error)
{
    return system_error == ENOSPC || system_error == EDQUOT ? FAIL_DISK_FULL : FAIL_INTERNAL;
}

char *db_path_with(const char *path, const char *suffix)
{
    char *resolved = realpath(path, NULL);
    char *joined;
    must(asprintf(&joined, "%s%s", resolved ? resolved : path, suffix) >= 0);
    free(resolved);
    return joined;
}

uint64_t db_log_bytes(const char *path)
{
    char *log = db_path_with(path, "-wal");
    struct stat file;
    bool exists = stat(log, &file) == 0;
    free(log);
    return exists ? (uint64_t)file.st_size : 0;
}

/* To free(). Every byte is escaped, so that none is taken for a part of the URI. */
static char *uri_of(const char *path, db_mode mode)
{
    ph_buffer uri = {0};
    ph_put_string(&uri, "file:");
    for (; *path; path++) {
        char escaped[sizeof "%ff"];
        snprintf(escaped, sizeof escaped, "%%%02x", (unsigned char)*path);
        ph_put_string(&uri, escaped);
    }
    ph_put_string(&uri, mode == DB_READ_AT_REST ? "?immutable=1" : "");
    return must_have(ph_buffer_take_string(&uri));
}

void db_checkpoint_on_close(database *db, bool allowed)
{
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !allowed, NULL);
}

bool db_open(database *db, db_mode mode)
{
    bool writable = mode == DB_WRITE;
    int flags = (writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY) | SQLITE_OPEN_NOMUTEX |
                SQLITE_OPEN_URI;
    char *uri = uri_of(db->path, mode);
    errno = 0;
    db_check(db, sqlite3_open_v2(uri, &db->handle, flags, NULL));
    free(uri);
    if (db_ok(db)) {
        sqlite3_busy_timeout(db->handle, BUSY_MILLISECONDS);
        db_checkpoint_on_close(db, false);
    }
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
    errno = 0;
    if (db_ok(db))
        db_check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

void db_begin_reading(database *db)
{
    if (!db->handle && !db_open(db, DB_READ))
        db_close(db);
    db_run(db, "BEGIN", "");
}

void db_open_early(database *db, const char *path)
{
    db->path = path;
    db_begin_reading(db);
    db_run(db, "PRAGMA schema_version", "");
    db_finish(db, &(failure){0});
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

void db_copy_pages(database *from, database *to)
{
    if (!db_ok(to))
        return;
    sqlite3_backup *backup = sqlite3_backup_init(to->handle, "main", from->handle, "main");
    if (!backup) {
        db_check(to, sqlite3_errcode(to->handle));
        return;
    }
    errno = 0;
    sqlite3_backup_step(backup, -1);
    db_check(to, sqlite3_backup_finish(backup));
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
    db_check(db,
             sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL));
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
            db_check(db, sqlite3_bind_text(statement, index, text, -1, SQLITE_STATIC));
        } else if (*types == 'b') {
            db_check(db, bind_buffer(statement, index, va_arg(args, const ph_buffer *)));
        } else {
            int64_t number = va_arg(args, int64_t);
            db_check(db, *types == 'n' && number == -1
                             ? sqlite3_bind_null(statement, index)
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
    errno = 0;
    int result = sqlite3_step(statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        db_check(db, result);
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
