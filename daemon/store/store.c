#include "daemon/store/store.h"

#include "daemon/paths.h"
#include "daemon/store/schema.h"

#include <unistd.h>

/* Setting this hook also turns off SQLite's own checkpoints, which would delay replies. */
static int note_log_size(void *closure, sqlite3 *handle, const char *schema, int pages)
{
    (void)handle;
    (void)schema;
    ((store *)closure)->log_pages = pages;
    return SQLITE_OK;
}

static bool read_state(store *self, failure *why)
{
    database *db = &self->db;
    db_begin_reading(db);
    sqlite3_stmt *row = db_query(db, "SELECT seq, journal_bytes, unfolded_bytes FROM state", "");
    if (db_row(db, row))
        self->committed =
            (store_state){column_count(row, 0), column_count(row, 1), column_count(row, 2)};
    else
        db_check_decoded(db, PH_EFORMAT, "its state");
    self->state = self->committed;
    return db_finish(db, why);
}

bool store_open(store *self, const char *path, uint64_t dictionary_budget, failure *why)
{
    *self = (store){.db = {.path = path},
                    .claim = claim_database(path, why),
                    .dictionaries = {.budget = dictionary_budget}};
    if (self->claim < 0)
        return false;
    failure cause;
    bool opened = db_open(&self->db, true);
    if (!opened)
        cause = self->db.why;
    if (!opened || !schema_prepare(&self->db, &cause) || !read_state(self, &cause))
        return fail(why, cause.code, "cannot use the database %s: %s", path, cause.error.message);
    sqlite3_wal_hook(self->db.handle, note_log_size, self);
    return true;
}

void store_close(store *self)
{
    dictionary_forget_all(&self->dictionaries);
    sweep_clear(&self->sweep);
    db_close(&self->db);
    if (self->claim >= 0)
        close(self->claim);
}

void store_begin(store *self)
{
    db_begin_writing(&self->db);
}

bool store_commit(store *self, failure *why)
{
    const store_state *state = &self->state;
    if (memcmp(state, &self->committed, sizeof *state) != 0)
        db_run(&self->db, "UPDATE state SET seq = ?, journal_bytes = ?, unfolded_bytes = ?", "iii",
               state->seq, state->journal_bytes, state->unfolded_bytes);
    if (db_finish(&self->db, why)) {
        self->committed = self->state;
        return true;
    }
    self->state = self->committed;
    dictionary_forget_all(&self->dictionaries);
    sweep_clear(&self->sweep);
    return false;
}

void store_checkpoint(store *self)
{
    enum { WORTHWHILE_PAGES = 1024 };
    if (self->log_pages < WORTHWHILE_PAGES)
        return;
    /* The log is as durable as the database, so a failure here loses nothing. */
    sqlite3_wal_checkpoint_v2(self->db.handle, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    self->log_pages = 0;
}

void store_empty_log(store *self)
{
    sqlite3_busy_timeout(self->db.handle, 0);
    sqlite3_wal_checkpoint_v2(self->db.handle, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(self->db.handle, BUSY_MILLISECONDS);
}
