/* checksum.h: what shows that a stored blob has changed, though it may still decode.
 *
 * It is seeded with the row's key, so a blob in the wrong row shows too. It has 32 bits and a sign,
 * which SQLite stores in four bytes. */
#ifndef PROFHUBD_STORE_CHECKSUM_H
#define PROFHUBD_STORE_CHECKSUM_H

#include "daemon/store/sql.h"

#include <xxhash.h>

static inline int64_t checksum_of(int64_t seed, const void *data, size_t size)
{
    return (int32_t)(uint32_t)XXH3_64bits_withSeed(data, size, (uint64_t)seed);
}

static inline int64_t checksum_of_column(int64_t seed, db_rows *row, int column)
{
    ph_cursor bytes = column_bytes(row, column);
    return checksum_of(seed, bytes.at, ph_cursor_left(&bytes));
}

/* Fails the transaction unless the column holds `found`. `what` names the data. */
static inline bool checksum_matches(const db_rows *row, int column, int64_t found, const char *what)
{
    return db_check_sound(row->db, column_integer(row, column) == found, what);
}

#endif
