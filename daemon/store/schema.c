#include "daemon/store/schema.h"

#include <inttypes.h>

#define APPLICATION_ID 1886545986 /* "prhB" */
#define FORMAT 1
#define TEXT_OF(number) #number
#define PRAGMA(name, number) "PRAGMA " name " = " TEXT_OF(number) ";"

static const char marks[] = PRAGMA("application_id", APPLICATION_ID) PRAGMA("user_version", FORMAT);

/* Counts, GUIDs and sites are unsigned 64-bit numbers kept bit for bit: SQL must not add them. */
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
    "  build INTEGER NOT NULL REFERENCES builds, guid INTEGER NOT NULL, graph BLOB NOT NULL,"
    "  UNIQUE (build, guid));"

    "CREATE TABLE journal ("
    "  seq INTEGER PRIMARY KEY, window INTEGER NOT NULL REFERENCES windows,"
    "  ids BLOB NOT NULL, samples BLOB NOT NULL);"
    "CREATE INDEX journal_by_window ON journal (window);"

    "CREATE TABLE records (window_and_context INTEGER PRIMARY KEY, samples BLOB NOT NULL);"

    "CREATE TABLE receipts ("
    "  profile TEXT NOT NULL, key TEXT NOT NULL, digest BLOB NOT NULL,"
    "  time INTEGER NOT NULL, reply TEXT NOT NULL, series INTEGER NOT NULL, hour INTEGER NOT NULL,"
    "  PRIMARY KEY (profile, key)) WITHOUT ROWID;"

    "CREATE TABLE snapshots ("
    "  profile TEXT NOT NULL, id TEXT NOT NULL, description TEXT NOT NULL, content BLOB NOT NULL,"
    "  UNIQUE (profile, id));"

    "CREATE TABLE litter (build INTEGER, window INTEGER);";

static void use_write_ahead_log(database *db)
{
    sqlite3_stmt *row = db_query(db, "PRAGMA journal_mode = WAL", "");
    if (db_row(db, row) && strcmp(column_text(row, 0), "wal") != 0)
        fail(&db->why, FAIL_INTERNAL, "its file system cannot hold a write-ahead log");
    sqlite3_reset(row);
    db_script(db, "PRAGMA synchronous = FULL;"
                  "PRAGMA secure_delete = OFF;"
                  "PRAGMA journal_size_limit = 67108864");
}

bool schema_prepare(database *db, failure *why)
{
    /* Closing must not write to a file that we end up refusing. */
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    db_begin_reading(db);
    uint64_t application = db_number(db, "PRAGMA application_id", "");
    uint64_t format = db_number(db, "PRAGMA user_version", "");
    bool empty =
        !application && !format && !db_number(db, "SELECT count(*) FROM sqlite_schema", "");
    if (!db_finish(db, why))
        return false;
    if (!empty && application != APPLICATION_ID)
        return fail(why, FAIL_INTERNAL, "it is another program's database, not a profhub store");
    if (!empty && format != FORMAT)
        return fail(why, FAIL_INTERNAL,
                    "it has store format %" PRIu64 ", from a newer profhub; this one reads %d",
                    format, FORMAT);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);

    /* Neither can change later. Deltas are large, so large pages save system calls. */
    if (empty)
        db_script(db, "PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL");
    use_write_ahead_log(db);
    db_begin_writing(db);
    if (empty) {
        db_script(db, marks);
        db_script(db, tables);
    }
    return db_finish(db, why);
}
