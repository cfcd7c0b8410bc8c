/* migrations.c: the steps from each released store format to the next. */
#include "daemon/store/receipts.h"

#include "daemon/store/schema.h"
#include "daemon/store/sql.h"

/* Without first_hour, which outlived the windows that it came from. Ids stay as they are, and so
 * does the counter that keeps them from being used twice. */
static const char builds_of_format_2[] =
    "CREATE TABLE new_builds ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, profile TEXT NOT NULL, name TEXT NOT NULL,"
    "  kind INTEGER, discriminators INTEGER NOT NULL DEFAULT 0,"
    "  respelled_seq INTEGER NOT NULL DEFAULT 0, graphs_seq INTEGER NOT NULL DEFAULT 0,"
    "  symbols_seq INTEGER NOT NULL DEFAULT 0, symbols_hash INTEGER NOT NULL DEFAULT 0,"
    "  unswept_seq INTEGER NOT NULL DEFAULT 0, UNIQUE (profile, name));"
    "INSERT INTO sqlite_sequence SELECT 'new_builds', seq FROM sqlite_sequence"
    "  WHERE name = 'builds';"
    "INSERT INTO new_builds SELECT id, profile, name, kind, discriminators, respelled_seq,"
    "  graphs_seq, symbols_seq, symbols_hash, unswept_seq FROM builds;"
    "DROP TABLE builds;"
    "ALTER TABLE new_builds RENAME TO builds;";

/* With the method, which is unknown for all that format 1 holds. */
static const char series_of_format_2[] =
    "CREATE TABLE new_series ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, build INTEGER NOT NULL REFERENCES builds,"
    "  workload TEXT NOT NULL, method INTEGER NOT NULL DEFAULT 0,"
    "  UNIQUE (build, workload, method));"
    "INSERT INTO sqlite_sequence SELECT 'new_series', seq FROM sqlite_sequence"
    "  WHERE name = 'series';"
    "INSERT INTO new_series (id, build, workload) SELECT id, build, workload FROM series;"
    "DROP TABLE series;"
    "ALTER TABLE new_series RENAME TO series;";

static void to_format_2(database *db)
{
    db_script(db, builds_of_format_2);
    db_script(db, series_of_format_2);
    db_script(db, "ALTER TABLE windows ADD first_ms INTEGER NOT NULL DEFAULT 0;"
                  "UPDATE windows SET first_ms = start * 1000;"
                  "ALTER TABLE windows ADD observations INTEGER NOT NULL DEFAULT 0;"
                  "ALTER TABLE windows ADD estimated_fragments INTEGER NOT NULL DEFAULT 0;"

                  "CREATE TABLE pins (profile TEXT PRIMARY KEY, build TEXT NOT NULL) WITHOUT ROWID;"
                  "CREATE TABLE write_probe (filler BLOB NOT NULL);"
                  "ALTER TABLE litter RENAME TO pending_deletes;"

                  /* What a forwarder has removed lives on at the aggregators. */
                  "DELETE FROM receipts WHERE " RECEIPT_HAS_NO_WINDOW
                  "  AND NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = 'outbox')"
                  "  AND NOT EXISTS (SELECT 1 FROM unsealed);"
                  "CREATE INDEX receipts_by_hour ON receipts (series, hour);"
                  "CREATE INDEX receipts_keyed_by_path ON receipts (series, digest)"
                  "  WHERE " RECEIPT_IS_KEYED_BY_PATH);
}

const migration store_migrations[] = {to_format_2, NULL};
