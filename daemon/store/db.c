#include "daemon/store/db.h"

#include "daemon/store/row_checks.h"
#include "daemon/store/sql.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zstd.h>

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

void db_configure_library(void)
{
    /* Counting its memory takes a global lock for each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

/* Set before other threads start. */
static const char *exclusive_vfs;

void db_keep_log_index_in_memory(void)
{
    exclusive_vfs = "unix-excl";
}

void db_size_cache(database *db, db_mode mode)
{
    /* What readers fetch is cached in views, so they need few pages of their own. */
    db_script(db, mode == DB_WRITE ? "PRAGMA cache_size = -4096" : "PRAGMA cache_size = -256");
}

bool db_open(database *db, db_mode mode)
{
    bool writable = mode == DB_WRITE;
    /* A read-only connection would weaken the lock that keeps other processes out. */
    int flags = (writable || exclusive_vfs ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY) |
                SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI;
    char *uri = uri_of(db->path, mode);
    errno = 0;
    db_check(db, sqlite3_open_v2(uri, &db->handle, flags, exclusive_vfs));
    free(uri);
    if (db_ok(db)) {
        sqlite3_busy_timeout(db->handle, BUSY_MILLISECONDS);
        db_checkpoint_on_close(db, false);
        row_checks_define_function(db);
    }
    db_size_cache(db, mode);
    return db_ok(db);
}

static void free_zstd_contexts(database *db)
{
    ZSTD_freeCCtx(db->compressor);
    ZSTD_freeDCtx(db->decompressor);
    db->compressor = NULL;
    db->decompressor = NULL;
}

void db_close(database *db)
{
    for (db_rows *rows = db->statements, *next; rows; rows = next) {
        assert(!rows->in_use);
        next = rows->next;
        sqlite3_finalize(rows->statement);
        free(rows);
    }
    sqlite3_close(db->handle);
    free_zstd_contexts(db);
    *db = (database){.path = db->path, .why = db->why};
}

void db_begin_reading(database *db)
{
    if (!db->handle) {
        db_open(db, DB_READ);
        db_script(db, "PRAGMA temp_store = MEMORY");
        row_checks_add_views(db);
        if (!db_ok(db))
            db_close(db);
    }
    db_run(db, "BEGIN");
}

void db_open_early(database *db, const char *path)
{
    db->path = path;
    db_begin_reading(db);
    db_run(db, "PRAGMA schema_version");
    db_finish(db, &(failure){0});
}

void db_begin_writing(database *db)
{
    db_run(db, "BEGIN IMMEDIATE");
}

bool db_finish(database *db, failure *why)
{
    for (db_rows *rows = db->statements; rows; rows = rows->next) {
        if (rows->in_use)
            db_rewind(rows);
    }
    free_zstd_contexts(db);
    db_run(db, "COMMIT");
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

void db_check_decoded(database *db, ph_status status, const char *what)
{
    if (status == PH_OK || !db_ok(db))
        return;
    if (status == PH_ENOMEM)
        fail(&db->why, FAIL_BUSY, "out of memory");
    else
        fail(&db->why, FAIL_DAMAGED, "the store is damaged: %s cannot be read", what);
}

bool db_skip_unless_sound(database *db, bool is_sound, const char *what)
{
    if (!is_sound && !db->skipped_row.code)
        fail(&db->skipped_row, FAIL_DAMAGED, "the store is damaged: %s does not match its checksum",
             what);
    return is_sound;
}

bool db_check_sound(database *db, bool is_sound, const char *what)
{
    if (!is_sound && db_ok(db))
        fail(&db->why, FAIL_DAMAGED, "the store is damaged: %s does not match its checksum", what);
    return is_sound;
}
