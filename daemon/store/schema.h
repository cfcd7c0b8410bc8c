/* schema.h: the store's tables; docs/internals/store.md describes them. */
#ifndef PROFHUBD_STORE_SCHEMA_H
#define PROFHUBD_STORE_SCHEMA_H

#include "daemon/store/db.h"

/* Takes a store from one format to the next, inside a transaction. */
typedef void (*migration)(database *db);

/* The first leads from format 1 to 2, and so on. Ends with NULL. */
extern const migration store_migrations[];

/* Readies the writing connection, creates the tables in an empty file, and runs the steps that the
 * store has not had. A file that is not a store of a format that we know is refused untouched. */
bool schema_prepare(database *db, const migration *steps, failure *why);

/* Inside a transaction, which fails unless the file is a store. An older one stays as it is: `db`
 * goes on with a temporary copy that has had all the steps. */
bool schema_make_current_for_reading(database *db, const migration *steps);

#endif
