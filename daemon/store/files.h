/* files.h: the store's files: their disk, and whether they are still at the store's path.
 *
 * SQLite goes on writing to a file that was deleted or moved, and the next start would not find
 * those commits. */
#ifndef PROFHUBD_STORE_FILES_H
#define PROFHUBD_STORE_FILES_H

#include "proto/failure.h"

#include <stdint.h>
#include <sys/types.h>

/* The database, its write-ahead log and the index of that. A zeroed set has none. */
typedef struct {
    struct {
        char *path;
        dev_t device;
        ino_t inode;
    } items[3];
    size_t count;
} store_files;

/* Once the store is open. Clear the set whatever this returns. */
bool files_remember(store_files *self, const char *path, bool has_index, failure *why);
void files_clear(store_files *self);

/* Any thread may ask. */
bool files_are_in_place(const store_files *self, failure *why);

/* Before the store, open as `fd`, is used. SQLite would delete a log that lies beside an empty
 * file, though it holds the last commits of a store that was moved away. */
bool files_save_orphaned_log(const char *path, int fd, failure *why);

typedef struct {
    uint64_t size; /* 0 if the file system does not tell */
    uint64_t free;
} disk_space;

disk_space disk_space_at(const char *path);

#endif
