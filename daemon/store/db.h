/* db.h: one SQLite connection, for one thread.
 *
 * The first failure in a transaction is kept and turns later calls into no-ops that find no rows,
 * so code reads straight down and checks once, at db_finish(). */
#ifndef PROFHUBD_STORE_DB_H
#define PROFHUBD_STORE_DB_H

#include "base/array.h"
#include "base/bytes.h"
#include "daemon/runtime/failure.h"

#include <sqlite3.h>

enum { BUSY_MILLISECONDS = 5000 };

typedef struct {
    const char *sql;
    sqlite3_stmt *statement;
} prepared;

typedef struct {
    const char *path;
    sqlite3 *handle;
    PH_ARRAY(prepared) statements;
    failure why;
    const char *const *visible_profiles; /* patterns for the request at hand; NULL for all */
} database;

static inline bool db_ok(const database *db)
{
    return db->why.code == FAIL_NONE;
}

typedef enum {
    DB_READ,
    DB_READ_AT_REST, /* a file that nobody writes and that has no log; nothing is made beside it */
    DB_WRITE
} db_mode;

/* Opens db->path. Close the database whatever this returns. */
bool db_open(database *db, db_mode mode);

/* Opens a zeroed reader, so that it has the files even if they lose their names. If that fails, its
 * first transaction tries again. */
void db_open_early(database *db, const char *path);

/* Writes nothing to the file, unless db_checkpoint_on_close() has allowed it. */
void db_close(database *db);
void db_checkpoint_on_close(database *db, bool allowed);

/* The path of a file that SQLite would keep beside the database, to free(). */
char *db_path_with(const char *path, const char *suffix);

/* The size of the write-ahead log beside a database; 0 without one. */
uint64_t db_log_bytes(const char *path);

/* Records the result of a call to SQLite, before which errno was 0. */
void db_check(database *db, int result);

/* A read transaction opens the connection if need be. */
void db_begin_reading(database *db);
void db_begin_writing(database *db);

/* Commits; or after a failure rolls back, copies it to `why` and forgets it. */
bool db_finish(database *db, failure *why);

/* Replaces all of `to`, in which a failure shows. */
void db_copy_pages(database *from, database *to);

/* Runs several statements that have no parameters. */
void db_script(database *db, const char *sql);

/* Binds the parameters of `sql`, a string literal, by the letters of `types`:
 *   i  int64_t or uint64_t, whose bits are kept       t  string, or NULL
 *   n  the same, but -1 is NULL                       b  const ph_buffer *
 * Strings and buffers must stay as they are while the statement is in use. */
sqlite3_stmt *db_query(database *db, const char *sql, const char *types, ...);

/* Bytes that belong to something else, as a buffer that is only read. */
#define BYTES_TO_BIND(bytes, count) ((ph_buffer){.data = (uint8_t *)(bytes), .size = (count)})

/* Steps to the next row, if there is one. */
bool db_row(database *db, sqlite3_stmt *statement);

#define db_run(db, ...) ((void)db_row(db, db_query(db, __VA_ARGS__)))

/* The first column of the first row, or 0. The statement is done with. */
uint64_t db_first_number(database *db, sqlite3_stmt *statement);

#define db_number(db, ...) db_first_number(db, db_query(db, __VA_ARGS__))

/* The rows that the last statement changed; 0 after a failure. */
static inline size_t db_changes(const database *db)
{
    return db_ok(db) ? (size_t)sqlite3_changes(db->handle) : 0;
}

/* Records the outcome of decoding stored data; `what` names the data. */
void db_check_decoded(database *db, ph_status status, const char *what);

static inline uint64_t column_count(sqlite3_stmt *row, int column)
{
    return (uint64_t)sqlite3_column_int64(row, column);
}

static inline bool column_is_null(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL;
}

/* These two live until the next step. NULL reads as empty. */
const char *column_text(sqlite3_stmt *row, int column);
ph_cursor column_bytes(sqlite3_stmt *row, int column);

/* For the errno of a failed write. */
failure_code db_failure_of(int system_error);

#endif
