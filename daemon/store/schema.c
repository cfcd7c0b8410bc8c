#include "daemon/store/schema.h"

#include "daemon/runtime/log.h"
#include "daemon/store/files.h"
#include "daemon/store/sql.h"

#include <inttypes.h>
#include <stdio.h>

#define APPLICATION_ID 1886545986 /* "prhB" */
#define TEXT_OF(number) #number
#define PRAGMA(name, number) "PRAGMA " name " = " TEXT_OF(number) ";"

static const char marks[] = PRAGMA("application_id", APPLICATION_ID) PRAGMA("user_version", 1);

/* Format 1. A new store starts as that too, and takes the steps of migrations.c.
 * Counts, GUIDs and sites are unsigned 64-bit numbers kept bit for bit: SQL must not add them. */
static const char tables[] =
    "CREATE TABLE state ("
    "  seq INTEGER NOT NULL, journal_bytes INTEGER NOT NULL, unfolded_bytes INTEGER NOT NULL);"
    "INSERT INTO state VALUES (0, 0, 0);"

    "CREATE TABLE builds ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, profile TEXT NOT NULL, name TEXT NOT NULL,"
    "  kind INTEGER, discriminators INTEGER NOT NULL DEFAULT 0,"
    "  respelled_seq INTEGER NOT NULL DEFAULT 0, graphs_seq INTEGER NOT NULL DEFAULT 0,"
    "  symbols_seq INTEGER NOT NULL DEFAULT 0, symbols_hash INTEGER NOT NULL DEFAULT 0,"
    "  unswept_seq INTEGER NOT NULL DEFAULT 0, first_hour INTEGER NOT NULL,"
    "  UNIQUE (profile, name));"

    "CREATE TABLE series ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, build INTEGER NOT NULL REFERENCES builds,"
    "  workload TEXT NOT NULL, UNIQUE (build, workload));"

    "CREATE TABLE windows ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, series INTEGER NOT NULL REFERENCES series,"
    "  start INTEGER NOT NULL, span INTEGER NOT NULL,"
    "  flags INTEGER NOT NULL DEFAULT 0, fragments INTEGER NOT NULL DEFAULT 0,"
    "  samples INTEGER NOT NULL DEFAULT 0, last_push INTEGER NOT NULL DEFAULT 0,"
    "  last_seq INTEGER NOT NULL DEFAULT 0, folded_seq INTEGER NOT NULL DEFAULT 0,"
    "  trimmed_seq INTEGER NOT NULL DEFAULT 0, unfolded_bytes INTEGER NOT NULL DEFAULT 0,"
    "  UNIQUE (series, start, span));"
    "CREATE INDEX windows_to_fold ON windows (unfolded_bytes) WHERE unfolded_bytes > 0;"

    "CREATE TABLE names ("
    "  build INTEGER NOT NULL REFERENCES builds, id INTEGER NOT NULL,"
    "  guid INTEGER NOT NULL, text TEXT, PRIMARY KEY (build, id)) WITHOUT ROWID;"

    "CREATE TABLE contexts ("
    "  build INTEGER NOT NULL REFERENCES builds, id INTEGER NOT NULL,"
    "  parent INTEGER, site INTEGER NOT NULL, function INTEGER NOT NULL,"
    "  PRIMARY KEY (build, id)) WITHOUT ROWID;"

    "CREATE TABLE symbols ("
    "  build INTEGER NOT NULL REFERENCES builds, name TEXT NOT NULL,"
    "  PRIMARY KEY (build, name)) WITHOUT ROWID;"

    "CREATE TABLE graphs ("
    "  build INTEGER NOT NULL REFERENCES builds, guid INTEGER NOT NULL,"
    "  checksum INTEGER NOT NULL, graph BLOB NOT NULL, UNIQUE (build, guid));"

    "CREATE TABLE journal ("
    "  seq INTEGER PRIMARY KEY, window INTEGER NOT NULL REFERENCES windows,"
    "  checksum INTEGER NOT NULL, ids BLOB NOT NULL, samples BLOB NOT NULL);"
    "CREATE INDEX journal_by_window ON journal (window);"

    "CREATE TABLE records ("
    "  window_and_context INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, samples BLOB NOT NULL);"

    "CREATE TABLE receipts ("
    "  profile TEXT NOT NULL, key TEXT NOT NULL, digest BLOB NOT NULL,"
    "  time INTEGER NOT NULL, reply TEXT NOT NULL, series INTEGER NOT NULL, hour INTEGER NOT NULL,"
    "  PRIMARY KEY (profile, key)) WITHOUT ROWID;"

    "CREATE TABLE snapshots ("
    "  profile TEXT NOT NULL, id TEXT NOT NULL, description TEXT NOT NULL, content BLOB NOT NULL,"
    "  UNIQUE (profile, id));"

    "CREATE TABLE litter (build INTEGER, window INTEGER);";

static const char fleet_tables[] =
    "CREATE TABLE unsealed ("
    "  id INTEGER PRIMARY KEY, destination TEXT NOT NULL, profile TEXT NOT NULL,"
    "  queued INTEGER NOT NULL, delta BLOB NOT NULL);"
    "CREATE INDEX unsealed_by_destination ON unsealed (destination);"

    "CREATE TABLE outbox ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, profile TEXT NOT NULL, origin BLOB NOT NULL,"
    "  number INTEGER NOT NULL, queued INTEGER NOT NULL, delta BLOB NOT NULL);"

    "CREATE TABLE sent (id INTEGER PRIMARY KEY REFERENCES outbox, time INTEGER NOT NULL);"

    "CREATE TABLE inbox ("
    "  identity INTEGER NOT NULL, last_sequence INTEGER NOT NULL, last_time INTEGER NOT NULL,"
    "  missing INTEGER NOT NULL);"
    "INSERT INTO inbox VALUES (random(), 0, 0, 0);"

    "CREATE TABLE received ("
    "  origin BLOB NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,"
    "  PRIMARY KEY (origin, first)) WITHOUT ROWID;"

    "CREATE TABLE pieces ("
    "  origin BLOB NOT NULL, number INTEGER NOT NULL, start INTEGER NOT NULL,"
    "  length INTEGER NOT NULL, size INTEGER NOT NULL, time INTEGER NOT NULL,"
    "  subject TEXT NOT NULL, host TEXT NOT NULL, bytes BLOB NOT NULL,"
    "  UNIQUE (origin, number, start, length));"

    "CREATE TABLE set_aside ("
    "  id INTEGER PRIMARY KEY, digest INTEGER NOT NULL UNIQUE, time INTEGER NOT NULL,"
    "  subject TEXT NOT NULL, reason TEXT NOT NULL, message BLOB NOT NULL);";

static void use_write_ahead_log(database *db)
{
    SCOPED db_rows *row = db_query(db, "PRAGMA journal_mode = WAL");
    if (db_next(row) && strcmp(column_text(row, 0), "wal") != 0)
        fail(&db->why, FAIL_INTERNAL, "its file system cannot hold a write-ahead log");
    db_rewind(row);
    db_script(db, "PRAGMA synchronous = FULL;"
                  "PRAGMA secure_delete = OFF;"
                  "PRAGMA journal_size_limit = 67108864");
}

static uint64_t newest_format(const migration *steps)
{
    uint64_t format = 1;
    while (steps[format - 1])
        format++;
    return format;
}

/* 0 for an empty file. Fails the transaction for one that we cannot read. */
static uint64_t read_format(database *db, uint64_t newest)
{
    uint64_t application = db_number(db, "PRAGMA application_id");
    uint64_t format = db_number(db, "PRAGMA user_version");
    bool empty = !application && !format && !db_number(db, "SELECT count(*) FROM sqlite_schema");
    if (empty || !db_ok(db))
        return 0;
    if (application != APPLICATION_ID || !format)
        fail(&db->why, FAIL_INTERNAL, "it is another program's database, not a profhub store");
    else if (format > newest)
        fail(&db->why, FAIL_INTERNAL,
             "it has store format %" PRIu64 ", from a newer profhub; this one reads %" PRIu64,
             format, newest);
    else if (db_number(db, "SELECT count(*) FROM state") != 1)
        db_check_decoded(db, PH_EFORMAT, "its state");
    return format;
}

/* Leaves `db` as a temporary file, which SQLite deletes when it is closed. */
static void switch_to_copy(database *db)
{
    database copy = {.path = ""};
    db_open(&copy, DB_WRITE);
    db_copy_pages(db, &copy);
    db_close(db);
    *db = copy;
    db_script(db, "BEGIN");
}

bool schema_make_current_for_reading(database *db, const migration *steps)
{
    uint64_t format = read_format(db, newest_format(steps));
    if (db_ok(db) && !format)
        fail(&db->why, FAIL_INTERNAL, "it is empty");
    if (db_ok(db) && steps[format - 1])
        switch_to_copy(db);
    for (; db_ok(db) && steps[format - 1]; format++)
        steps[format - 1](db);
    return db_ok(db);
}

/* The new rows go to the log, and from there to the database before the old ones are given back. */
static void explain_lack_of_space(database *db, failure *cause)
{
    enum { MIB = 1 << 20, SPARE_MIB = 32 };
    /* Else what the step has written would go on filling the disk. */
    sqlite3_wal_checkpoint_v2(db->handle, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    uint64_t bytes = db_number(db, "PRAGMA page_count") * db_number(db, "PRAGMA page_size");
    fail(cause, FAIL_DISK_FULL,
         "the upgrade needs up to %" PRIu64 " MiB of free space, and the store's disk has %" PRIu64
         " MiB. Free some space, or go on with the earlier profhubd",
         2 * bytes / MIB + SPARE_MIB, disk_space_at(db->path).free / MIB);
}

static bool migrate(database *db, migration step, uint64_t to, failure *why)
{
    char mark[64];
    snprintf(mark, sizeof mark, "PRAGMA user_version = %" PRIu64, to);
    db_begin_writing(db);
    if (db_ok(db))
        step(db);
    db_script(db, mark);
    failure cause;
    if (db_finish(db, &cause))
        return true;
    if (cause.code == FAIL_DISK_FULL)
        explain_lack_of_space(db, &cause);
    return fail(why, cause.code,
                "it stays at format %" PRIu64 ", as the step to %" PRIu64 " failed: %s", to - 1, to,
                cause.error.message);
}

bool schema_prepare(database *db, const migration *steps, failure *why)
{
    db_begin_reading(db);
    uint64_t format = read_format(db, newest_format(steps));
    if (!db_finish(db, why))
        return false;

    if (!format)
        log_at(LEVEL_WARNING, "creating a new, empty store at %s", db->path);
    else if (steps[format - 1])
        log_at(LEVEL_INFO, "upgrading the store from format %" PRIu64 " to %" PRIu64, format,
               newest_format(steps));
    /* Neither can change later. Deltas are large, so large pages save system calls. */
    if (!format)
        db_script(db, "PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL");
    use_write_ahead_log(db);
    db_begin_writing(db);
    if (!format) {
        db_script(db, marks);
        db_script(db, tables);
        db_script(db, fleet_tables);
        format = 1;
    }
    bool ready = db_finish(db, why);
    for (; ready && steps[format - 1]; format++)
        ready = migrate(db, steps[format - 1], format + 1, why);
    return ready;
}
