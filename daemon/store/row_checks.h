/* row_checks.h: a checksum for every row of a table that has the column `row_check`.
 *
 * The SQL function checksum_of() gives it, from the other columns in their order. The views and
 * triggers here are temporary, so that a change made by any other program shows as damage. */
#ifndef PROFHUBD_STORE_ROW_CHECKS_H
#define PROFHUBD_STORE_ROW_CHECKS_H

#include "daemon/store/db.h"

void row_checks_define_function(database *db);

/* For each such table T, the view checked_T has T's columns, then `sound`, then `row_key` to tell
 * people which row it is. */
void row_checks_add_views(database *db);

/* Makes each insert that leaves row_check NULL fill it in, and each update keep it right, or as
 * wrong as it was. Triggers are slow inside a savepoint, so the tables that each push adds to do
 * without: `names` and `contexts` get none, and `fragments` and `receipts` none for inserts. */
void row_checks_add_triggers(database *db);

/* For a migration: adds the column to a table, and fills it in. */
void row_checks_add_column(database *db, const char *table);

/* Calls `visit` with the name of each such table. */
void row_checks_visit_tables(database *db, void (*visit)(void *closure, const char *table),
                             void *closure);

#endif
