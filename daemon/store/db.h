/* db.h: one connection to the store, for one thread, and its transactions.
 *
 * The first failure in a transaction is kept and turns later calls into no-ops that find no rows,
 * so code reads straight down and checks once, at db_finish(). */
#ifndef PROFHUBD_STORE_DB_H
#define PROFHUBD_STORE_DB_H

#include "base/array.h"
#include "base/bytes.h"
#include "base/error.h"
#include "proto/failure.h"

enum { BUSY_MILLISECONDS = 5000 };

typedef struct database {
    const char *path;
    struct sqlite3 *handle;
    struct db_rows *statements;     /* a list of all that were prepared */
    struct ZSTD_CCtx_s *compressor; /* both last from their first use to the transaction's end */
    struct ZSTD_DCtx_s *decompressor;
    failure why;
    /* A total, or the first name or context, that was skipped as damaged. A name fails only the
     * windows which use it. Whoever reports this zeroes it. */
    failure skipped_row;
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

/* Once, before any database is opened. */
void db_configure_library(void);

/* Opens db->path. Close the database whatever this returns. */
bool db_open(database *db, db_mode mode);

/* From now on, connections of this process need no -shm file, and lock other processes out. None
 * may be open. */
void db_keep_log_index_in_memory(void);

/* Opens a zeroed reader, so that it has the files even if they lose their names. If that fails, its
 * first transaction tries again. */
void db_open_early(database *db, const char *path);

/* Writes nothing to the file, unless db_checkpoint_on_close() has allowed it. */
void db_close(database *db);
void db_checkpoint_on_close(database *db, bool allowed);

/* Again after the page size has changed, as SQLite would keep the number of pages. */
void db_size_cache(database *db, db_mode mode);

/* A read transaction opens the connection if need be. */
void db_begin_reading(database *db);
void db_begin_writing(database *db);

/* Commits; or after a failure rolls back, copies the failure to `why` and forgets it. */
bool db_finish(database *db, failure *why);

/* Replaces all of `to`, in which a failure shows. */
void db_copy_pages(database *from, database *to);

/* Records the outcome of decoding stored data; `what` names the data. */
void db_check_decoded(database *db, ph_status status, const char *what);

/* Fails the transaction unless `is_sound`, which it returns. `what` names the data. */
bool db_check_sound(database *db, bool is_sound, const char *what);

/* After reading a window: any damage that has been found, and is not yet placed, is that window's.
 */
static inline void db_blame_window(database *db, int64_t window)
{
    if (db->why.code == FAIL_DAMAGED && !db->why.damaged_window)
        db->why.damaged_window = window;
}

/* For a row that its reader can do without: notes damage in db->skipped_row, and returns
 * `is_sound`.
 */
bool db_skip_unless_sound(database *db, bool is_sound, const char *what);

/* The path of a file that SQLite would keep beside the database, to free(). */
char *db_path_with(const char *path, const char *suffix);

/* The size of the write-ahead log beside a database; 0 without one. */
uint64_t db_log_bytes(const char *path);

#endif
