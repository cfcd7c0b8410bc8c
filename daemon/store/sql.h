/* sql.h: running SQL inside a transaction. Only daemon/store includes this.
 *
 *     SCOPED db_rows *row = db_query(db, "SELECT id FROM series WHERE build = ?", build);
 *     while (db_next(row))
 *         use(column_integer(row, 0));
 *
 * Each argument is bound by its C type, and any other type does not compile. Statements are
 * prepared once. A query that runs inside a loop over the same SQL gets a statement of its own. */
#ifndef PROFHUBD_STORE_SQL_H
#define PROFHUBD_STORE_SQL_H

#include "daemon/store/db.h"

#include <sqlite3.h>

typedef struct db_rows {
    struct db_rows *next;
    database *db;
    const char *sql;
    sqlite3_stmt *statement;
    bool in_use;
} db_rows;

/* Text and bytes are not copied, and must stay as they are while the query is in use. */
typedef struct {
    enum { DB_NULL, DB_INTEGER, DB_TEXT, DB_BLOB, DB_OUT_OF_MEMORY } type;
    int64_t integer;
    const void *data;
    size_t size;
} db_value;

static inline db_value db_integer(int64_t number)
{
    return (db_value){DB_INTEGER, .integer = number};
}

/* Keeps the bits, so SQL must not add or order numbers that may pass 2^63. */
static inline db_value db_unsigned(uint64_t number)
{
    return db_integer((int64_t)number);
}

/* A negative number is NULL. */
static inline db_value db_integer_or_null(int64_t number)
{
    return number < 0 ? (db_value){.type = DB_NULL} : db_integer(number);
}

static inline db_value db_text(const char *text)
{
    return (db_value){text ? DB_TEXT : DB_NULL, .data = text};
}

static inline db_value db_blob(const void *data, size_t size)
{
    return (db_value){DB_BLOB, .data = size ? data : "", .size = size};
}

static inline db_value db_cursor(ph_cursor bytes)
{
    return db_blob(bytes.at, ph_cursor_left(&bytes));
}

static inline db_value db_buffer(const ph_buffer *buffer)
{
    return buffer->failed ? (db_value){.type = DB_OUT_OF_MEMORY}
                          : db_blob(buffer->data, buffer->size);
}

static inline db_value db_as_it_is(db_value value)
{
    return value;
}

/* clang-format off */
#define DB_VALUE(x) _Generic((x), \
    int32_t: db_integer, int64_t: db_integer, uint32_t: db_unsigned, uint64_t: db_unsigned, \
    char *: db_text, const char *: db_text, ph_cursor: db_cursor, \
    ph_buffer *: db_buffer, const ph_buffer *: db_buffer, db_value: db_as_it_is)(x)

#define DB_VALUES_1(x) DB_VALUE(x)
#define DB_VALUES_2(x, ...) DB_VALUE(x), DB_VALUES_1(__VA_ARGS__)
#define DB_VALUES_3(x, ...) DB_VALUE(x), DB_VALUES_2(__VA_ARGS__)
#define DB_VALUES_4(x, ...) DB_VALUE(x), DB_VALUES_3(__VA_ARGS__)
#define DB_VALUES_5(x, ...) DB_VALUE(x), DB_VALUES_4(__VA_ARGS__)
#define DB_VALUES_6(x, ...) DB_VALUE(x), DB_VALUES_5(__VA_ARGS__)
#define DB_VALUES_7(x, ...) DB_VALUE(x), DB_VALUES_6(__VA_ARGS__)
#define DB_VALUES_8(x, ...) DB_VALUE(x), DB_VALUES_7(__VA_ARGS__)
#define DB_VALUES_9(x, ...) DB_VALUE(x), DB_VALUES_8(__VA_ARGS__)
#define DB_VALUES_10(x, ...) DB_VALUE(x), DB_VALUES_9(__VA_ARGS__)
#define DB_VALUES_11(x, ...) DB_VALUE(x), DB_VALUES_10(__VA_ARGS__)
#define DB_VALUES_12(x, ...) DB_VALUE(x), DB_VALUES_11(__VA_ARGS__)
#define DB_VALUES_13(x, ...) DB_VALUE(x), DB_VALUES_12(__VA_ARGS__)
#define DB_VALUES_14(x, ...) DB_VALUE(x), DB_VALUES_13(__VA_ARGS__)
#define DB_VALUES_15(x, ...) DB_VALUE(x), DB_VALUES_14(__VA_ARGS__)
#define DB_VALUES_16(x, ...) DB_VALUE(x), DB_VALUES_15(__VA_ARGS__)
#define DB_VALUES_17(x, ...) DB_VALUE(x), DB_VALUES_16(__VA_ARGS__)
#define DB_VALUES_18(x, ...) DB_VALUE(x), DB_VALUES_17(__VA_ARGS__)
#define DB_VALUES_19(x, ...) DB_VALUE(x), DB_VALUES_18(__VA_ARGS__)
#define DB_VALUES_20(x, ...) DB_VALUE(x), DB_VALUES_19(__VA_ARGS__)
#define DB_21ST(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, ...) u
#define DB_COUNT(...) \
    DB_21ST(__VA_ARGS__, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define DB_ARRAY_OF(count, ...) (const db_value[]){DB_VALUES_##count(__VA_ARGS__)}, count
#define DB_ARRAY(count, ...) DB_ARRAY_OF(count, __VA_ARGS__)
/* clang-format on */

/* The first value is the SQL, and the others are its parameters. Never returns NULL. */
db_rows *db_bind(database *db, const db_value *values, size_t count);

/* Takes the SQL and up to 19 parameters. Assign the result to a SCOPED variable, which gives the
 * statement back when it goes out of scope. */
#define db_query(db, ...) db_bind(db, DB_ARRAY(DB_COUNT(__VA_ARGS__), __VA_ARGS__))

#define SCOPED __attribute__((cleanup(db_release)))
void db_release(db_rows *const *rows);

/* Steps to the next row, if there is one. */
bool db_next(db_rows *rows);

/* Stops reading before the variable's scope ends, so that its tables may be changed. */
void db_rewind(db_rows *rows);

/* Runs a query once, and returns the first column of its first row, or 0. */
uint64_t db_first_number(db_rows *rows);

#define db_number(db, ...) db_first_number(db_query(db, __VA_ARGS__))
#define db_run(db, ...) ((void)db_number(db, __VA_ARGS__))

/* Runs several statements that have no parameters. */
void db_script(database *db, const char *sql);

/* The rows that the last statement changed; 0 after a failure. */
static inline size_t db_changes(const database *db)
{
    return db_ok(db) ? (size_t)sqlite3_changes(db->handle) : 0;
}

static inline int64_t db_last_id(const database *db)
{
    return sqlite3_last_insert_rowid(db->handle);
}

static inline int64_t column_integer(const db_rows *row, int column)
{
    return sqlite3_column_int64(row->statement, column);
}

static inline uint64_t column_count(const db_rows *row, int column)
{
    return (uint64_t)column_integer(row, column);
}

static inline bool column_is_null(const db_rows *row, int column)
{
    return sqlite3_column_type(row->statement, column) == SQLITE_NULL;
}

/* These two live until the next step. NULL reads as empty. */
const char *column_text(const db_rows *row, int column);
ph_cursor column_bytes(const db_rows *row, int column);

/* Records the result of a call to SQLite, before which errno was 0. */
void db_check(database *db, int result);

/* For the errno of a failed write. */
failure_code db_failure_of(int system_error);

#endif
