#include "daemon/store/files.h"

#include "daemon/runtime/log.h"
#include "daemon/store/db.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>

bool files_remember(store_files *self, const char *path, bool has_index, failure *why)
{
    size_t count = PH_LENGTH(self->items) - !has_index;
    self->items[0].path = must_have(strdup(path));
    self->items[1].path = db_path_with(path, "-wal");
    self->items[2].path = db_path_with(path, "-shm");
    for (size_t i = 0; i < count; i++) {
        struct stat file;
        if (stat(self->items[i].path, &file) != 0)
            return fail(why, FAIL_INTERNAL, "%s: %s", self->items[i].path, strerror(errno));
        self->items[i].device = file.st_dev;
        self->items[i].inode = file.st_ino;
    }
    self->count = count;
    return true;
}

void files_clear(store_files *self)
{
    for (size_t i = 0; i < PH_LENGTH(self->items); i++)
        free(self->items[i].path);
    *self = (store_files){0};
}

bool files_are_in_place(const store_files *self, failure *why)
{
    for (size_t i = 0; i < self->count; i++) {
        struct stat file;
        if (stat(self->items[i].path, &file) != 0 || file.st_dev != self->items[i].device ||
            file.st_ino != self->items[i].inode)
            return fail(why, FAIL_INTERNAL,
                        "the store's file %s was deleted, moved or replaced, so nothing can be "
                        "stored. Move it back; or save the samples with 'profhub backup -o FILE' "
                        "before you stop the daemon, and restore that",
                        PH_SHOW(basename(self->items[i].path)));
    }
    return true;
}

bool files_save_orphaned_log(const char *path, int fd, failure *why)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || file.st_size || !db_log_bytes(path))
        return true;
    char *log = db_path_with(path, "-wal");
    char *saved;
    must(asprintf(&saved, "%s.orphaned-%jd", log, (intmax_t)time(NULL)) >= 0);
    bool moved = rename(log, saved) == 0 ||
                 fail(why, FAIL_INTERNAL, "cannot move %s aside: %s", log, strerror(errno));
    if (moved)
        log_at(LEVEL_WARNING,
               "the store is gone, but its write-ahead log was left behind, and is kept as %s; to "
               "get the store's last commits, put it beside the store as NAME-wal",
               saved);
    free(saved);
    free(log);
    return moved;
}

disk_space disk_space_at(const char *path)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0)
        return (disk_space){0};
    return (disk_space){(uint64_t)disk.f_blocks * disk.f_frsize,
                        (uint64_t)disk.f_bavail * disk.f_frsize};
}
