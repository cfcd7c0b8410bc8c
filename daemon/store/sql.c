#include "daemon/store/sql.h"

#include "daemon/runtime/meter.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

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
    else if (result == SQLITE_CORRUPT || result == SQLITE_CONSTRAINT)
        fail(&db->why, FAIL_DAMAGED, "the store is damaged: %s", cause);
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

void db_script(database *db, const char *sql)
{
    errno = 0;
    if (db_ok(db))
        db_check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

/* The address finds a literal quickly, and the text tells apart two that were in one buffer. */
static bool is_free_for(const db_rows *rows, const char *sql)
{
    return rows->sql == sql && !rows->in_use &&
           (!rows->statement || strcmp(sqlite3_sql(rows->statement), sql) == 0);
}

static db_rows *take_statement(database *db, const char *sql)
{
    db_rows *rows = db->statements;
    while (rows && !is_free_for(rows, sql))
        rows = rows->next;
    if (!rows) {
        rows = must_have(malloc(sizeof *rows));
        *rows = (db_rows){.next = db->statements, .sql = sql};
        db->statements = rows;
    }
    if (!rows->statement && db_ok(db))
        db_check(db, sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                        &rows->statement, NULL));
    rows->db = db;
    rows->in_use = true;
    return rows;
}

static int bind_value(sqlite3_stmt *statement, int index, const db_value *value)
{
    switch (value->type) {
    case DB_NULL:
        return sqlite3_bind_null(statement, index);
    case DB_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case DB_TEXT:
        return sqlite3_bind_text(statement, index, value->data, -1, SQLITE_STATIC);
    case DB_BLOB:
        return sqlite3_bind_blob64(statement, index, value->data, value->size, SQLITE_STATIC);
    default:
        return SQLITE_NOMEM;
    }
}

db_rows *db_bind(database *db, const db_value *values, size_t count)
{
    assert(values[0].type == DB_TEXT);
    db_rows *rows = take_statement(db, values[0].data);
    assert(!db_ok(db) || (size_t)sqlite3_bind_parameter_count(rows->statement) == count - 1);
    for (size_t i = 1; i < count && db_ok(db); i++)
        db_check(db, bind_value(rows->statement, (int)i, &values[i]));
    return rows;
}

void db_rewind(db_rows *rows)
{
    sqlite3_reset(rows->statement);
}

void db_release(db_rows *const *rows)
{
    assert((*rows)->in_use);
    db_rewind(*rows);
    (*rows)->in_use = false;
}

bool db_next(db_rows *rows)
{
    if (!meter_may_continue())
        db_check_decoded(rows->db, PH_ENOMEM, "a row");
    if (!db_ok(rows->db))
        return false;
    errno = 0;
    int result = sqlite3_step(rows->statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        db_check(rows->db, result);
    return result == SQLITE_ROW;
}

uint64_t db_first_number(db_rows *rows)
{
    uint64_t number = db_next(rows) ? column_count(rows, 0) : 0;
    db_release(&rows);
    return number;
}

const char *column_text(const db_rows *row, int column)
{
    const unsigned char *text = sqlite3_column_text(row->statement, column);
    return text ? (const char *)text : "";
}

ph_cursor column_bytes(const db_rows *row, int column)
{
    const void *data = sqlite3_column_blob(row->statement, column);
    return ph_cursor_over(data, data ? (size_t)sqlite3_column_bytes(row->statement, column) : 0);
}
