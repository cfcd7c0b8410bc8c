#include "daemon/store/store.h"

#include "common/values.h"
#include "daemon/runtime/file_lock.h"
#include "daemon/runtime/log.h"
#include "daemon/store/backup.h"
#include "daemon/store/binary_uploads.h"
#include "daemon/store/conversions.h"
#include "daemon/store/damage.h"
#include "daemon/store/disk_space.h"
#include "daemon/store/outbox.h"
#include "daemon/store/row_checks.h"
#include "daemon/store/schema.h"
#include "daemon/store/sql.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Setting this hook also turns off SQLite's own checkpoints, which would delay replies. */
static int note_log_size(void *closure, sqlite3 *handle, const char *schema, int pages)
{
    (void)handle;
    (void)schema;
    ((store *)closure)->log_pages = pages;
    return SQLITE_OK;
}

static void count_series(void *closure, int change, const char *schema, const char *table,
                         sqlite3_int64 row)
{
    (void)schema;
    (void)row;
    store_state *state = &((store *)closure)->state;
    if (change != SQLITE_UPDATE && strcmp(table, "series") == 0)
        state->series = change == SQLITE_INSERT ? state->series + 1 : state->series - 1;
}

/* Everything in the state follows from other tables, so a damaged one is simply made again. */
static void repair_state(database *db)
{
    log_at(LEVEL_WARNING, "the store's state does not match its checksum, and is counted again");
    db_script(
        db, "DELETE FROM state; INSERT INTO state (seq, journal_bytes, unfolded_bytes) SELECT"
            " (SELECT ifnull(max(n), 0) + 1 FROM (SELECT max(seq) AS n FROM fragments"
            "  UNION ALL SELECT max(last_seq) FROM windows UNION ALL SELECT max(seq) FROM receipts"
            "  UNION ALL SELECT max(max(graphs_seq, symbols_seq)) FROM builds)),"
            " (SELECT total(length(ids) + length(samples)) FROM journal),"
            " (SELECT total(unfolded_bytes) FROM windows)");
}

static bool read_state(store *self, failure *why)
{
    database *db = &self->db;
    db_size_cache(db, DB_WRITE);
    /* Savepoints then need no free space on any disk. */
    db_script(db, "PRAGMA temp_store = MEMORY");
    row_checks_add_views(db);
    row_checks_add_triggers(db);
    conversions_follow_binaries(db);
    profile_changes_follow(&self->changes, db, &self->committed.seq);
    db_begin_reading(db);
    if (!db_number(db, "SELECT sound FROM checked_state") && db_ok(db))
        repair_state(db);
    damage_skip_stray_ids(db);
    SCOPED db_rows *row = db_query(db, "SELECT seq, journal_bytes, unfolded_bytes FROM state");
    if (db_next(row))
        self->committed = (store_state){.seq = column_count(row, 0),
                                        .journal_bytes = column_count(row, 1),
                                        .unfolded_bytes = column_count(row, 2)};
    self->committed.series = db_number(db, "SELECT count(*) FROM series");
    outbox_measure(db, &self->committed);
    binaries_measure(db, &self->committed);
    self->state = self->committed;
    return db_finish(db, why);
}

/* The first read makes the -shm file. */
static bool open_and_read(database *db)
{
    db_open(db, DB_WRITE);
    db_script(db, "PRAGMA schema_version");
    return db_ok(db);
}

static bool open_locked(store *self, failure *why)
{
    database *db = &self->db;
    if (!backup_check_restored(db->path, self->lock, why) ||
        !files_save_orphaned_log(db->path, self->lock, why))
        return false;
    bool is_full = !open_and_read(db) && db->why.code == FAIL_DISK_FULL;
    if (is_full) {
        log_at(LEVEL_WARNING,
               "the store's disk is full, so the daemon runs without a -shm file; until its next "
               "start, no other program can open the store");
        db_close(db);
        db->why.code = FAIL_NONE;
        db_keep_log_index_in_memory();
        open_and_read(db);
    }
    if (!db_ok(db)) {
        *why = db->why;
        return false;
    }
    return schema_prepare(db, store_migrations, why) && read_state(self, why) &&
           files_remember(&self->files, db->path, !is_full, why);
}

bool store_open(store *self, const char *path, uint64_t dictionary_budget, failure *why)
{
    *self = (store){.db = {.path = path},
                    .lock = file_lock_take(path, "database", path, why),
                    .dictionaries = {.budget = dictionary_budget}};
    if (self->lock < 0)
        return false;
    failure cause;
    if (!open_locked(self, &cause))
        return fail(why, cause.code, "cannot use the database %s: %s", path, cause.error.message);
    sqlite3_wal_hook(self->db.handle, note_log_size, self);
    db_checkpoint_on_close(&self->db, true);
    sqlite3_update_hook(self->db.handle, count_series, self);
    /* A daemon that died before its sync has left a commit that is not on disk yet, and a retry
     * would be told that it is. */
    store_empty_log(self);
    self->log_is_in_doubt = db_log_bytes(path) > 0;
    store_keep_reserve(self);
    return true;
}

void store_close(store *self)
{
    dictionary_forget_all(&self->dictionaries);
    sweep_clear(&self->sweep);
    free(self->removals.items);
    /* On closing, SQLite deletes the log by name, which by now may be another store's. */
    if (self->files.count && !files_are_in_place(&self->files, &(failure){0})) {
        store_empty_log(self);
        db_checkpoint_on_close(&self->db, false);
    }
    db_close(&self->db);
    files_clear(&self->files);
    if (self->lock >= 0)
        close(self->lock);
}

/* A sync alone would skip the blocks that an earlier, failed one has given up on. */
static bool rewrite_file(int fd)
{
    char block[64 * 1024];
    ssize_t size;
    for (off_t at = 0; (size = pread(fd, block, sizeof block, at)) > 0; at += size) {
        size = pwrite(fd, block, (size_t)size, at);
        if (size < 0)
            return false;
    }
    return size == 0 && fdatasync(fd) == 0;
}

/* Only with the write lock. SQLite has no locks on this file, which closing it would release. */
static void save_log(store *self)
{
    char *path = db_path_with(self->db.path, "-wal");
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd >= 0 && rewrite_file(fd))
        self->log_is_in_doubt = false;
    else
        fail(&self->db.why, db_failure_of(errno), "cannot save the write-ahead log: %s",
             strerror(errno));
    if (fd >= 0)
        close(fd);
    free(path);
}

void store_begin(store *self)
{
    self->usable_space.is_measured = false;
    if (files_are_in_place(&self->files, &self->db.why))
        db_begin_writing(&self->db);
    self->changes_at_begin = sqlite3_total_changes(self->db.handle);
    if (self->log_is_in_doubt && db_ok(&self->db))
        save_log(self);
}

static void log_removals(store *self, bool committed)
{
    for (size_t i = 0; i < self->removals.count; i++) {
        removal *entry = &self->removals.items[i];
        char windows[48] = "";
        if (entry->windows)
            snprintf(windows, sizeof windows, "%" PRIu64 " window%s with ", entry->windows,
                     entry->windows == 1 ? "" : "s");
        if (committed)
            log_at(LEVEL_INFO, "%s removed %s%" PRIu64 " fragment%s of %s, from %s to %s",
                   entry->cause, windows, entry->fragments, entry->fragments == 1 ? "" : "s",
                   entry->name, ph_format_time(entry->since).text,
                   ph_format_time(entry->until).text);
        free(entry->name);
    }
    self->removals.count = 0;
}

static void go_back_to(store *self, store_state state)
{
    self->state = state;
    self->rollbacks++;
    dictionary_forget_all(&self->dictionaries);
    sweep_clear(&self->sweep);
}

bool store_commit(store *self, failure *why)
{
    const store_state *state = &self->state;
    assert(state->seq >= self->committed.seq);
    if (self->removals.count)
        store_spend_reserve_if_full(self);
    if (memcmp(state, &self->committed, sizeof *state) != 0)
        db_run(&self->db, "UPDATE state SET seq = ?, journal_bytes = ?, unfolded_bytes = ?",
               state->seq, state->journal_bytes, state->unfolded_bytes);
    bool committed = db_finish(&self->db, why);
    log_removals(self, committed);
    if (committed) {
        self->committed = self->state;
        return files_are_in_place(&self->files, why);
    }
    go_back_to(self, self->committed);
    return false;
}

savepoint store_save(store *self)
{
    /* A savepoint copies each page that it changes, and the first part can do without. */
    bool is_first = sqlite3_total_changes(self->db.handle) == self->changes_at_begin;
    if (!is_first)
        db_run(&self->db, "SAVEPOINT part");
    return (savepoint){self->state, self->removals.count, db_ok(&self->db), is_first};
}

void store_note_damage(store *self, const failure *why)
{
    damage_note(&self->db, why, &self->other_damage);
    self->damage_notes++;
    /* Setting a window aside changes answers, as a push does. */
    self->state.seq += why->damaged_window != 0;
}

bool store_release(store *self, savepoint start, failure *why)
{
    database *db = &self->db;
    bool fails_alone = start.is_set &&
                       (db->why.code == FAIL_DAMAGED || db->why.code == FAIL_TOO_LARGE) &&
                       !sqlite3_get_autocommit(db->handle);
    if (fails_alone) {
        *why = db->why;
        db->why.code = FAIL_NONE;
        db_script(db, start.is_first ? "ROLLBACK; BEGIN IMMEDIATE" : "ROLLBACK TO part");
        go_back_to(self, start.state);
        while (self->removals.count > start.removals)
            free(self->removals.items[--self->removals.count].name);
    }
    if (!start.is_first)
        db_run(db, "RELEASE part");
    if (fails_alone && why->code == FAIL_DAMAGED)
        store_note_damage(self, why);
    if (db->skipped_row.code)
        store_note_damage(self, &db->skipped_row);
    db->skipped_row.code = FAIL_NONE;
    return !fails_alone;
}

/* A checkpoint that a reader cuts short does not sync the pages that it has moved, and SQLite never
 * moves them again. If the next sync fails, Linux may drop them, and only the log has them. The
 * next start moves all of it anew. */
static void keep_log(store *self)
{
    self->keeps_log = true;
    db_checkpoint_on_close(&self->db, false);
    log_line("the write-ahead log is kept, and grows, until the daemon is restarted");
}

/* The log is as durable as the database, so a failure here loses nothing. */
static void checkpoint(store *self, int mode)
{
    database *db = &self->db;
    if (self->keeps_log)
        return;
    int pages = 0;
    int moved = 0;
    errno = 0;
    int result = sqlite3_wal_checkpoint_v2(db->handle, NULL, mode, &pages, &moved);
    db_check(db, result == SQLITE_BUSY ? SQLITE_OK : result);
    if (db_ok(db) && moved == pages && result == SQLITE_OK)
        self->log_pages = 0;
    if (db_ok(db))
        self->partly_checkpointed = moved < pages;
    else if (db->why.code != self->checkpoint_failure)
        log_line("cannot move the write-ahead log into the store: %s", db->why.error.message);
    if (self->partly_checkpointed && sqlite3_extended_errcode(db->handle) == SQLITE_IOERR_FSYNC)
        keep_log(self);
    self->checkpoint_failure = db->why.code;
    db->why.code = FAIL_NONE;
}

void store_checkpoint(store *self)
{
    enum { WORTHWHILE_PAGES = 1024 };
    if (!store_keep_reserve(self) && self->log_pages)
        store_empty_log(self);
    if (self->log_pages < WORTHWHILE_PAGES)
        return;
    checkpoint(self, SQLITE_CHECKPOINT_PASSIVE);
    self->log_pages = 0;
}

void store_empty_log(store *self)
{
    sqlite3_busy_timeout(self->db.handle, 0);
    checkpoint(self, SQLITE_CHECKPOINT_TRUNCATE);
    sqlite3_busy_timeout(self->db.handle, BUSY_MILLISECONDS);
}
