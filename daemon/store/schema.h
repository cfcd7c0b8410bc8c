/* schema.h: the store's tables; docs/store.md describes them. */
#ifndef PROFHUBD_STORE_SCHEMA_H
#define PROFHUBD_STORE_SCHEMA_H

#include "daemon/store/db.h"

/* Readies the writing connection, and creates the tables in an empty file. A file that is not a
 * store of a format that we know is refused untouched. */
bool schema_prepare(database *db, failure *why);

/* The key of a row in `records`. */
static inline int64_t record_key(int64_t window, uint32_t context)
{
    return window << 32 | context;
}

#endif
