/* backup.h: the store as it was at one commit, read page by page, for a backup.
 *
 * Nothing is written, so this works on a full disk. Until it ends, no later commit can leave the
 * write-ahead log. */
#ifndef PROFHUBD_STORE_BACKUP_H
#define PROFHUBD_STORE_BACKUP_H

#include "daemon/store/db.h"

typedef struct {
    uint64_t seq;
    uint64_t bytes;

    database *db;
    struct sqlite3_file *file;
    struct sqlite3_file *log;
    uint32_t page_size;
    uint32_t page_count;
    uint32_t pages_read;
    uint32_t *frames; /* for each page, its place in the log counted from 1; or 0 */
    uint8_t *page;
} backup_reader;

/* `db` is a reader outside a transaction. Call backup_end() whatever this returns. */
bool backup_begin(backup_reader *self, database *db);

/* The next page_size bytes of the copy. NULL after the last, or after a failure. */
const void *backup_next_page(backup_reader *self);

bool backup_end(backup_reader *self, failure *why);

/* Fails if the file, open as `fd`, is a copy that was cut short, or that lies beside the log of the
 * store that it replaced. SQLite would mix the two. */
bool backup_check_restored(const char *path, int fd, failure *why);

#endif
