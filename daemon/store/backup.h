/* backup.h: a copy of the store as it was at one commit, for a backup.
 *
 * It is made at the speed of the disk, so that a slow receiver does not make the write-ahead log
 * grow. Its file lies beside the store without a name, and so ends with the process. */
#ifndef PROFHUBD_STORE_BACKUP_H
#define PROFHUBD_STORE_BACKUP_H

#include "daemon/store/db.h"

typedef struct {
    int fd; /* to close() */
    uint64_t seq;
    uint64_t bytes;
} backup_file;

/* `db` is a reader outside a transaction. After a failure there is nothing to close. */
bool backup_make(database *db, backup_file *out, failure *why);

/* Removes the empty file of a daemon that died in the moment for which a copy has a name. */
void backup_remove_leftover(const char *store_path);

/* Fails if the file, open as `fd`, is a copy that lies beside the log of the store that it
 * replaced. SQLite would mix the two. */
bool backup_check_restored(const char *path, int fd, failure *why);

#endif
